"""A run's answers: a paragraph for each model, and small tables for the terminal."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from balustrade.interventions.cuts import Cuts
from balustrade.reporting.columns import conditions_note, references_note
from balustrade.reporting.cuts import cuts_answer
from balustrade.reporting.names import reader_title
from balustrade.reporting.reproduction import Reproduction, Translators
from balustrade.reporting.series import series_sentence
from balustrade.reporting.tables import escape_markdown, wrap
from balustrade.reporting.wording import (
    evidence,
    headline,
    papers_test,
    verdict_cells,
    without_help,
)
from balustrade.study.answers import Finding
from balustrade.study.series import Series
from balustrade.study.subjects import System


@dataclass(frozen=True)
class Outcome:
    """All that the summary and the report's first page speak of."""

    found: Sequence[Finding]
    series: Sequence[Series] = ()
    cuts: Mapping[System, Cuts] = field(default_factory=dict)
    translators: Translators | None = None
    checkpoints: Mapping[str, str] = field(default_factory=dict)
    """For each model that has steps, the one that its verdict is of."""

    @property
    def judged(self) -> list[Finding]:
        return [each for each in self.found if each.answer.is_judged]

    @property
    def reproduction(self) -> Reproduction | None:
        answers = (answer for finding in self.found for answer in finding.seeds)
        own = [a for a in answers if a.system.role == "main" and not a.system.pretrained]
        return Reproduction(own, self.translators) if self.translators and own else None


def summarise(outcome: Outcome) -> Iterator[str]:
    """Yield lines of Markdown."""
    if paper := outcome.reproduction:
        yield _item(paper.headline(), [paper.margins(), *paper.limits()])
    for finding in outcome.found:
        answer, system = finding.answer, finding.answer.system
        if not answer.is_judged:
            yield _item(
                f"{reader_title(system)}.", [*papers_test(answer)] or ["It was not tested."]
            )
            continue
        said = [*evidence(finding.seeds), *without_help(answer), *papers_test(answer)]
        if system in outcome.cuts:
            said.append(cuts_answer(reader_title(system), outcome.cuts[system]))
        said += [series_sentence(each) for each in outcome.series if each.system == system]
        yield _item(headline([answer], outcome.checkpoints), said)
    rows = [finding.answer.measured for finding in outcome.found]
    yield from ("", wrap(escape_markdown(f"{references_note(rows)} {conditions_note(rows)}")))


def _item(title: str, sentences: Sequence[str]) -> str:
    rest = escape_markdown(" ".join(filter(None, sentences)))
    return wrap(f"- **{escape_markdown(title)}** {rest}", "  ")


def in_brief(outcome: Outcome) -> Iterator[str]:
    """Yield plain text: the paper's findings with a small table, and a table of the verdicts."""
    parts = []
    if paper := outcome.reproduction:
        parts += [wrap(paper.headline()), _plain([*paper.lines()], 1)]
    if outcome.judged:
        parts.append(
            _plain([verdict_cells(each, outcome.checkpoints) for each in outcome.judged], 2)
        )
    yield "\n\n".join(parts)


def _plain(lines: Sequence[Mapping[str, str]], labels: int) -> str:
    cells = pd.DataFrame(lines).fillna("")
    cells = cells.loc[:, cells.any()]
    sides = ["left" if column < labels else "right" for column in range(cells.shape[1])]
    return cells.to_markdown(index=False, tablefmt="simple", colalign=sides, disable_numparse=True)
