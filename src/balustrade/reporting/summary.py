"""A run's answers in words: a paragraph for each model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from balustrade.masking.cuts import Cuts
from balustrade.reporting.names import reader_title
from balustrade.reporting.tables.columns import references_note
from balustrade.reporting.tables.cuts import cuts_answer
from balustrade.reporting.tables.formats import escape_markdown, wrap
from balustrade.reporting.tables.series import series_sentence
from balustrade.reporting.translators import Translators
from balustrade.reporting.wording import ground, headline, papers_test, without_help
from balustrade.results.findings import Finding
from balustrade.results.series import Series
from balustrade.results.subjects import System


@dataclass(frozen=True)
class Outcome:
    """All that the summary and the report's first page speak of."""

    found: Sequence[Finding]
    series: Sequence[Series] = ()
    cuts: Mapping[System, Cuts] = field(default_factory=dict)
    translators: Translators | None = None


def summarise(outcome: Outcome) -> Iterator[str]:
    """Yield lines of Markdown."""
    for finding in outcome.found:
        answer, system = finding.answer, finding.answer.system
        said = [*ground(finding.seeds), *without_help(answer), *papers_test(answer)]
        if system in outcome.cuts:
            said.append(cuts_answer(reader_title(system), outcome.cuts[system]))
        said += [series_sentence(each) for each in outcome.series if each.system == system]
        title, rest = escape_markdown(headline([answer])), escape_markdown(" ".join(said))
        yield wrap(f"- **{title}** {rest}", "  ")
    if outcome.translators and (warning := outcome.translators.toy_warning()):
        yield wrap(f"- {warning}", "  ")
    rows = [finding.answer.claims[0].row for finding in outcome.found]
    yield from ("", wrap(escape_markdown(references_note(rows))))
