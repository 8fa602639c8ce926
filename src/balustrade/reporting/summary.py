"""A run's answers in words: a paragraph for each model."""

from collections.abc import Iterator, Sequence

from balustrade.reporting.tables.columns import references_note
from balustrade.reporting.tables.formats import escape_markdown, wrap
from balustrade.reporting.translators import Translators
from balustrade.reporting.wording import ground, headline, papers_test, without_help
from balustrade.results.answers import answers, with_seeds
from balustrade.results.rows import ParserRow, ScoreRow


def summarise(
    scores: Sequence[ScoreRow], fitted: Sequence[ParserRow], translators: Translators | None = None
) -> Iterator[str]:
    """Yield lines of Markdown."""
    for seeds in with_seeds(answers(scores, fitted)):
        weakest = seeds[0]
        said = " ".join([*ground(seeds), *without_help(weakest), *papers_test(weakest)])
        yield wrap(f"- **{escape_markdown(headline([weakest]))}** {escape_markdown(said)}", "  ")
    if translators and (warning := translators.toy_warning()):
        yield wrap(f"- {warning}", "  ")
    yield from ("", wrap(escape_markdown(references_note(scores))))
