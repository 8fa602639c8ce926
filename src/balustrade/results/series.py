"""When in a training does syntax appear? Each step's probe, set against the same rivals."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from balustrade.errors import BalustradeError
from balustrade.fitting.kinds import NO_TREES, PROBE
from balustrade.results.answers import Answer, Claim, fullest
from balustrade.results.rivals import CONTEXT_FREE, judge_parser, rival_rows
from balustrade.results.rows import ParserRow, ProbeRow
from balustrade.results.subjects import System
from balustrade.results.verdicts import WEAKEST_FIRST, Verdict
from balustrade.statistics.estimates import Estimate


@dataclass(frozen=True)
class StepRow:
    """All that is kept of one step of a pretrained model, and of its context-free twin."""

    parsers: list[ParserRow]
    probes: list[ProbeRow]


@dataclass(frozen=True)
class Step:
    name: str
    number: float
    """Where it lies on the series' axis."""
    probe: Claim
    context_free: Estimate | None
    no_trees: Estimate
    layers: dict[str, Estimate]

    @property
    def answer(self) -> Answer:
        return Answer(self.probe.row.system, [self.probe], {})


@dataclass(frozen=True)
class Series:
    system: System
    """The end of the training."""
    unit: str
    """What the steps' numbers count."""
    steps: list[Step]

    def since(self, verdict: Verdict) -> Step | None:
        """Return the step from which on each has this verdict, or a stronger one."""
        enough = WEAKEST_FIRST[WEAKEST_FIRST.index(verdict) :]
        last = [*takewhile(lambda step: step.answer.verdict in enough, reversed(self.steps))]
        return last[-1] if last else None


def step_numbers(names: Sequence[str]) -> list[float] | None:
    """Return the first number in which the names differ, if it tells them all apart."""
    found = [re.findall(r"(\d+(?:\.\d+)?)(k\b)?", name) for name in names]
    for column in zip(*found, strict=False):
        numbers = [float(digits) * (1000 if thousands else 1) for digits, thousands in column]
        if len(set(numbers)) == len(names):
            return numbers
        if len(set(numbers)) > 1:
            break
    return None


def all_series(
    fitted: Sequence[ParserRow], probes: Sequence[ProbeRow], steps: Sequence[StepRow]
) -> Iterator[Series]:
    """Yield a series for each model that has `steps`, and each translator that has snapshots."""
    fitted = [*fitted, *(row for step in steps for row in step.parsers)]
    probes = [*probes, *(row for step in steps for row in step.probes)]
    systems = list(dict.fromkeys(row.system for row in probes))
    for end in (system for system in systems if system.role == "main"):
        own = [
            system
            for system in systems
            if (system.role, system.language) == ("snapshot", end.language)
            and system.family == end.family
            and (end.pretrained or system.name == f"{end.name}.at{system.percent}")  # its own seed
        ]
        if own:
            yield _series(end, own, fitted, probes)


def _series(
    end: System, systems: list[System], fitted: Sequence[ParserRow], probes: Sequence[ProbeRow]
) -> Series:
    if end.pretrained:  # its last step is among the systems
        names = [system.name.removeprefix(f"{end.name}.") for system in systems]
        named = step_numbers(names)
        unit, numbers = ("step", named) if named else ("checkpoint", [*range(1, len(names) + 1)])
    else:
        systems = [*systems, end]
        names = [f"{system.percent}%" for system in systems]
        unit, numbers = "% of training", [system.percent for system in systems]
    steps = [_step(*each, fitted, probes) for each in zip(names, numbers, systems, strict=True)]
    return Series(end, unit, sorted(steps, key=lambda step: step.number))


def _step(
    name: str,
    number: float,
    system: System,
    fitted: Sequence[ParserRow],
    probes: Sequence[ProbeRow],
) -> Step:
    # As in the verdict, arcs decide where the reference has them.
    found = max((row for row in probes if row.system == system), key=lambda row: row.protocol.arcs)
    own = [row for row in fitted if (row.system, row.protocol) == (system, found.protocol)]
    parsers = {row.kind: row for row in fullest(own)}
    probe = parsers[PROBE]
    rivals = rival_rows(probe, fitted)
    if any(_reading(rival) != _reading(probe) for rival in rivals.values()):
        raise BalustradeError(
            f"{name}: has other heads or subwords than the first step of {system.family}, so "
            "they are not of one training"
        )
    return Step(
        name,
        number,
        Claim(PROBE, probe.trees, probe.score, judge_parser(probe, fitted), probe),
        rivals[CONTEXT_FREE].score if CONTEXT_FREE in rivals else None,
        parsers[NO_TREES].score,
        {layer: Estimate.of(np.array(scores)) for layer, scores in found.layers.items()},
    )


def _reading(row: ParserRow) -> tuple[int, float, int]:
    return row.sentences, row.split_words, len(row.weights)
