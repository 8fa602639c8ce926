"""A score's lead over each rival, which is read in the same way on the same sentences."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from math import nan
from typing import Self

import numpy as np

from balustrade.scoring.bootstrap import FEWEST_SENTENCES, BaselineTest, Difference, Estimate
from balustrade.study.rivals import BASELINE, RIVALS
from balustrade.study.rows import ParserRow, Resampled, ScoreRow
from balustrade.study.subjects import System


@dataclass(frozen=True)
class Rival:
    """One rival's score, and the model's lead over it."""

    name: str
    """A key of `RIVALS`, or a baseline's own name."""
    estimate: Estimate
    margin: Difference
    """How far the model is ahead of it."""

    @property
    def score(self) -> float:
        return self.estimate.value


@dataclass(frozen=True)
class Leads:
    """One score against all its rivals."""

    rivals: dict[str, Rival]
    """The rivals that were measured, under `BASELINE` and the keys of `RIVALS`."""
    tests: int
    """The p-values are multiplied by this, which is Bonferroni's correction."""
    sentences: int

    @classmethod
    def of(
        cls,
        own: Resampled,
        test: BaselineTest,
        baseline: Estimate,
        others: Mapping[str, Resampled],
        sentences: int,
        tests: int,
    ) -> Self:
        """Test a score against the `others`. All are of the same sentences, so resamples pair."""

        def rival(name: str, score: Estimate, margin: Difference) -> Rival:
            return Rival(name, score, replace(margin, p_value=min(1.0, margin.p_value * tests)))

        rivals = {BASELINE: rival(test.baseline, baseline, test.difference)}
        for name, other in others.items():
            margin = Difference.tested(np.subtract(own, other), sentences)
            rivals[name] = rival(name, Estimate.of(np.array(other)), margin)
        return cls(rivals, tests, sentences)

    def strongest(self, without: Collection[str] = ()) -> Rival:
        among = (rival for name, rival in self.rivals.items() if name not in without)
        return max(among, key=lambda rival: rival.score)

    def scores(self) -> dict[str, float | None]:
        """Return the score of the baseline and of every rival, or None if it was not measured."""
        measured = {name: rival.score for name, rival in self.rivals.items()}
        return dict.fromkeys([BASELINE, *RIVALS]) | measured

    @property
    def wins(self) -> bool:
        return self.strongest().margin.is_a_lead

    @property
    def has_enough_sentences(self) -> bool:
        return self.sentences >= FEWEST_SENTENCES


def _places(system: System) -> dict[str, tuple[str, str | None]]:
    """Return the system and the control by which each rival's row is found."""
    return {name: (system.owner_of(kind), kind.control) for name, kind in RIVALS.items()}


class MethodLeads:
    """Tests each method on a trained system, corrected for the number of methods tried on it."""

    def __init__(self, rows: Sequence[ScoreRow]) -> None:
        self._resampled = {
            (row.system.language, row.protocol, row.method, row.system.name, control): resampled
            for row in rows
            for control, resampled in [(row.control, row.resampled), *row.on_controls.items()]
        }
        self._baselines = {(r.system, r.protocol, r.method): r.f1 for r in rows if r.is_baseline}
        self._tried = Counter((row.system, row.protocol) for row in rows if row.reads_the_model)

    def leads(self, row: ScoreRow, tests: int | None = None) -> Leads | None:
        """Return a method's leads, or None for a baseline, a control or a twin."""
        if not (row.test and row.reads_the_model and row.system.trained):
            return None
        alike = row.system.language, row.protocol, row.method
        places = {name: (*alike, *place) for name, place in _places(row.system).items()}
        others = {name: self._resampled[at] for name, at in places.items() if at in self._resampled}
        tests = tests or self._tried[row.system, row.protocol]
        # Rows of selected heads come without their baselines' rows, and so without an interval.
        alone = Estimate(row.test.baseline_score, nan, nan)
        baseline = self._baselines.get((row.system, row.protocol, row.test.baseline), alone)
        return Leads.of(row.resampled, row.test, baseline, others, row.sentences, tests)


def rival_rows(row: ParserRow, rows: Sequence[ParserRow]) -> dict[str, ParserRow]:
    """Return the same parser, fitted alike on each of the rivals that has one."""
    alike = {
        (each.system.name, each.control): each
        for each in rows
        if (each.system.language, each.recipe) == (row.system.language, row.recipe)
    }
    return {name: alike[place] for name, place in _places(row.system).items() if place in alike}


def parser_leads(row: ParserRow, rows: Sequence[ParserRow], tests: int = 1) -> Leads:
    others = {name: rival.resampled for name, rival in rival_rows(row, rows).items()}
    return Leads.of(row.resampled, row.test, row.baseline, others, row.sentences, tests)
