"""When in a training does syntax appear? Each step's probe, set against the same rivals."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from balustrade.probes.kinds import NO_TREES, PROBE
from balustrade.scoring.bootstrap import Estimate
from balustrade.study.answers import Answer, Reading, parser_reading, with_most_trees
from balustrade.study.leads import rival_rows
from balustrade.study.rivals import UNTRAINED, WORDS_ALONE
from balustrade.study.rows import ParserRow, ProbeRow
from balustrade.study.subjects import System
from balustrade.study.verdicts import WEAKEST_FIRST, Verdict
from balustrade.support.errors import BalustradeError

_COUNTED = re.compile(r"(?i)(step|ckpt|checkpoint|iter(ation)?|epoch)s?[\W_]*\d")
_COMMIT = re.compile(r"(?=.*[a-f].)[\da-f]{7,40}")
_LAST = re.compile(r"(?i)(?<![a-z])(final|main|last|latest|best|end)(?![a-z])")
_NUMBERS = [
    rf"(?i)(\d+{thousands}(?:\.\d+)?)([kmbt](?![a-z]))?" for thousands in (r"(?:_\d{3}(?!\d))*", "")
]
_FACTORS = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "t": 1e12}


@dataclass(frozen=True)
class StepRow:
    """All that is kept of one step of a pretrained model, and of its context-free twin."""

    parsers: list[ParserRow]
    probes: list[ProbeRow]


@dataclass(frozen=True)
class Step:
    name: str
    number: float | None
    """The number in its name. A step such as `final` has none, if the others have numbers."""
    probe: Reading
    no_trees: Estimate | None
    layers: dict[str, Estimate]

    @property
    def words_alone(self) -> dict[str, Estimate]:
        """The scores of those of its rivals that read the words without their context."""
        rivals = self.probe.leads.rivals
        return {name: rivals[name].estimate for name in WORDS_ALONE if name in rivals}

    @property
    def answer(self) -> Answer:
        return Answer(self.probe.row.system, [self.probe], {})


@dataclass(frozen=True)
class Series:
    system: System
    """The model at the end of its training."""
    unit: str
    """What the steps' numbers count; or `checkpoint`, if some names have none."""
    steps: list[Step]

    def since(self, verdict: Verdict) -> Step | None:
        """Return the step from which on each has this verdict, or a stronger one."""
        enough = WEAKEST_FIRST[WEAKEST_FIRST.index(verdict) :]
        last = [*takewhile(lambda step: step.answer.verdict in enough, reversed(self.steps))]
        return last[-1] if last else None


def in_training_order(names: Sequence[str]) -> list[str]:
    """Sort the steps by their numbers, with `final` and the like last. The rest stays as given.

    So a base model that is given before all the numbered steps stays first, and else follows them.
    """
    numbers = step_numbers(names)
    leading = [*takewhile(lambda name: name not in numbers, names)]

    def place(name: str) -> tuple[int, float]:
        if name in numbers:
            return 1, numbers[name]
        return 3 if _LAST.search(name) else 0 if name in leading else 2, 0

    return sorted(names, key=place)


def step_numbers(names: Sequence[str]) -> dict[str, float]:
    """Return the first number in which the names differ, if it tells apart all that have one."""
    if any(map(_COUNTED.search, names)):  # the 2 of gpt2 counts nothing
        names = [name for name in names if _COUNTED.search(name) or name[0].isdigit()]
    names = [name for name in names if re.search(r"\d", name) and not _COMMIT.fullmatch(name)]
    # 1_000 is one number beside 500, but 1_500 is two beside 1_1000.
    readings = ([re.findall(pattern, name) for name in names] for pattern in _NUMBERS)
    found = min(readings, key=lambda reading: len({*map(len, reading)}))
    numbers: list[float] = []
    for column in zip(*found, strict=False):
        numbers = [float(digits) * _FACTORS[suffix.lower()] for digits, suffix in column]
        if len(set(numbers)) > 1:
            break
    return dict(zip(names, numbers, strict=True)) if len(set(numbers)) == len(names) else {}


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
        named = {system.name.removeprefix(f"{end.name}."): system for system in systems}
        names, numbers = in_training_order([*named]), step_numbers([*named])
        unit = "step" if len(numbers) == len(names) else "checkpoint"
        numbers = numbers or {name: place for place, name in enumerate(names, 1)}
    else:
        named = {f"{system.percent}%": system for system in [*systems, end]}
        unit, numbers = "% of training", {name: system.percent for name, system in named.items()}
        names = sorted(named, key=numbers.__getitem__)
    steps = [_step(name, numbers.get(name), named[name], fitted, probes) for name in names]
    return Series(end, unit, steps)


def _step(
    name: str,
    number: float | None,
    system: System,
    fitted: Sequence[ParserRow],
    probes: Sequence[ProbeRow],
) -> Step:
    # As in the verdict, arcs decide where the reference has them.
    found = max((row for row in probes if row.system == system), key=lambda row: row.protocol.arcs)
    own = [row for row in fitted if (row.system, row.protocol) == (system, found.protocol)]
    parsers = {row.kind: row for row in with_most_trees(own)}
    probe = parsers[PROBE]
    untrained = rival_rows(probe, fitted).get(UNTRAINED)  # it was made from the first step
    if untrained and _shape(untrained) != _shape(probe):
        raise BalustradeError(
            f"{name}: has other heads or subwords than the first step of {system.family}, so "
            "they are not of one training"
        )
    return Step(
        name,
        number,
        parser_reading(probe, fitted),
        parsers[NO_TREES].score if NO_TREES in parsers else None,
        {layer: Estimate.of(np.array(scores)) for layer, scores in found.layers.items()},
    )


def _shape(row: ParserRow) -> tuple[int, float, int]:
    return row.sentences, row.split_words, len(row.weights)
