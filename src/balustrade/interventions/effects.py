"""What masking some heads costs a model, beside what masking control sets of heads does."""

import math
import random
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self, TypedDict

import numpy as np
from pydantic import BaseModel, TypeAdapter, ValidationError

from balustrade.attention.heads import Head
from balustrade.scoring import bootstrap
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath
from balustrade.support.text import read_lines

HeadSet = tuple[Head, ...]
# `zero` takes a head's output away. `uniform` makes the head attend to all positions alike.
Mask = Literal["zero", "uniform"]
Measure = Literal["loss", "accuracy", "bleu"]
# Which heads a trial masks: none, the chosen ones, the most diagonal ones, or a random set.
Role = Literal["intact", "chosen", "diagonal", "random"]
TITLES: dict[Measure, str] = {
    "loss": "loss, in nats a subword",
    "accuracy": "accuracy, in %",
    "bleu": "BLEU",
}


@dataclass(frozen=True)
class MaskingConditions:
    """What the trials of one test share."""

    model: str
    material: str
    """The name of the text, or of the pairs."""
    mask: Mask
    measure: Measure
    """The measure that the test is judged by."""
    sentences: int
    """The number of sentences, or of minimal pairs, that the model was run on."""
    skipped: int

    @property
    def unit(self) -> str:
        return "pairs" if self.measure == "accuracy" else "sentences"


@dataclass(frozen=True)
class Accuracy:
    """The accuracy on one paradigm's minimal pairs."""

    pairs: int
    value: float


@dataclass(frozen=True)
class Trial:
    """One pass over the material, with one set of heads masked."""

    conditions: MaskingConditions
    number: int
    role: Role
    heads: list[str]
    values: dict[Measure, list[float]]
    """Each measure's value, and then its value in each of the bootstrap's resamples."""
    paradigms: dict[str, Accuracy] = field(default_factory=dict)


class Paradigm(TypedDict):
    """A paradigm's accuracy in every trial."""

    pairs: int
    intact: float
    masked: float
    diagonal: float
    random: list[float]


@dataclass(frozen=True)
class Effect:
    """One measure in every trial. Loss is in nats a subword, and the others are fractions."""

    measure: Measure
    intact: float
    masked: float
    interval: tuple[float, float] | None
    """The 95% interval of `masked - intact`, over sentences. None if there are too few."""
    diagonal: float
    random: list[float]

    @property
    def as_harmful(self) -> int:
        """The number of random sets that cost the model at least as much as the chosen heads."""
        if self.measure == "loss":
            return sum(value >= self.masked for value in self.random)
        return sum(value <= self.masked for value in self.random)

    @property
    def p_value(self) -> float | None:
        """The one-sided permutation test, in which the chosen set counts as one of the draws."""
        return (self.as_harmful + 1) / (len(self.random) + 1) if self.random else None

    @property
    def scale(self) -> int:
        """What a value is multiplied by where people read it."""
        return 1 if self.measure == "loss" else 100

    def show(self, value: float, sign: str = "") -> str:
        """Return one of this measure's values as text. A change takes the sign `+`."""
        decimals = 3 if self.measure == "loss" else 1
        return f"{self.scale * value:{sign}.{decimals}f}"

    def show_change(self) -> str:
        """Return the change that the chosen heads make, with its interval if it has one."""
        change = self.show(self.masked - self.intact, "+")
        if self.interval is None:
            return change
        low, high = (self.show(end, "+") for end in self.interval)
        return f"{change} [{low}, {high}]"

    def show_random(self) -> str:
        """Return the mean change that a random set makes, and the range."""
        values = statistics.fmean(self.random), min(self.random), max(self.random)
        mean, lowest, highest = (self.show(value - self.intact, "+") for value in values)
        return f"{mean} ({lowest} to {highest})"

    def __str__(self) -> str:
        lines = [
            TITLES[self.measure],
            f"  intact         {self.show(self.intact)}",
            f"  chosen heads   {self.show_change()}",
            f"  most diagonal  {self.show(self.diagonal - self.intact, '+')}",
        ]
        if self.random:
            count = f"{self.as_harmful} of {len(self.random)}"
            lines.append(f"  random sets    {self.show_random()}")
            lines.append(f"  {count} random sets cost as much or more: p = {self.p_value:.3f}")
        else:
            lines.append("  no random set was masked, so there is no test")
        return "\n".join(lines)

    def summary(self) -> dict[str, Any]:
        fields = asdict(self)
        del fields["measure"]
        return fields | {"p_value": self.p_value}


@dataclass(frozen=True)
class Ablation:
    """The result of `ablate`. Its own `intact`, `masked` and so on are the main measure's."""

    conditions: MaskingConditions
    heads: list[str]
    diagonal_heads: list[str]
    random_heads: list[list[str]]
    effects: dict[Measure, Effect]
    paradigms: dict[str, Paradigm] = field(default_factory=dict)
    """The accuracies on minimal pairs, by paradigm. The one that loses most comes first."""

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> Self:
        """Put together all the trials of one test, which may come in any order."""
        intact, chosen, diagonal, *random = sorted(trials, key=lambda trial: trial.number)
        enough = intact.conditions.sentences >= bootstrap.FEWEST_SENTENCES
        effects = {}
        for measure, before in intact.values.items():
            after = chosen.values[measure]
            effects[measure] = Effect(
                measure,
                before[0],
                after[0],
                bootstrap.interval(np.subtract(after, before)) if enough else None,
                diagonal.values[measure][0],
                [trial.values[measure][0] for trial in random],
            )
        random_heads = [trial.heads for trial in random]
        paradigms = {
            name: Paradigm(
                pairs=own.pairs,
                intact=own.value,
                masked=chosen.paradigms[name].value,
                diagonal=diagonal.paradigms[name].value,
                random=[trial.paradigms[name].value for trial in random],
            )
            for name, own in intact.paradigms.items()
        }
        by_loss = sorted(paradigms.items(), key=lambda each: each[1]["masked"] - each[1]["intact"])
        sets = chosen.heads, diagonal.heads, random_heads
        return cls(intact.conditions, *sets, effects, dict(by_loss))

    @property
    def measure(self) -> Measure:
        return self.conditions.measure

    @property
    def intact(self) -> float:
        return self.effects[self.measure].intact

    @property
    def masked(self) -> float:
        return self.effects[self.measure].masked

    @property
    def diagonal(self) -> float:
        return self.effects[self.measure].diagonal

    @property
    def random(self) -> list[float]:
        return self.effects[self.measure].random

    @property
    def p_value(self) -> float | None:
        return self.effects[self.measure].p_value

    def __str__(self) -> str:
        conditions = self.conditions
        heading = (
            f"chosen heads: {','.join(self.heads)} (mask: {conditions.mask})\n"
            f"most diagonal: {','.join(self.diagonal_heads)}\n"
            f"{conditions.unit}: {conditions.sentences}, and {conditions.skipped} skipped"
        )
        by_paradigm = [self._show_paradigms()] if len(self.paradigms) > 1 else []
        return "\n\n".join([heading, *map(str, self.effects.values()), *by_paradigm])

    def _show_paradigms(self) -> str:
        lines = ["accuracy by paradigm, in %, without a test", "  pairs  intact  chosen  random"]
        for name, each in self.paradigms.items():
            random = f"{100 * statistics.fmean(each['random']):.1f}" if each["random"] else "n/a"
            intact, masked = 100 * each["intact"], 100 * each["masked"]
            lines.append(f"{each['pairs']:7}{intact:8.1f}{masked:8.1f}{random:>8}  {name}")
        return "\n".join(lines)

    def summary(self) -> dict[str, Any]:
        """Return what `balustrade ablate --json` prints."""
        summary: dict[str, Any] = {
            "measure": self.measure,
            **self.effects[self.measure].summary(),
            "model": self.conditions.model,
            "mask": self.conditions.mask,
            "heads": self.heads,
            "diagonal_heads": self.diagonal_heads,
            "random_heads": self.random_heads,
            "sentences": self.conditions.sentences,
            "skipped": self.conditions.skipped,
            "loss": self.effects["loss"].summary(),
        }
        for measure, effect in self.effects.items():
            summary[measure] = effect.summary()
        if self.paradigms:
            summary["paradigms"] = self.paradigms
        return summary


def random_sets(heads: Sequence[Head], chosen: HeadSet, count: int, seed: int) -> list[HeadSet]:
    """Return `count` other sets with as many heads from each layer; or all of them, if fewer.

    They are drawn evenly and without replacement. They may share heads with `chosen`, as they must
    for the permutation test to be valid.
    """
    wanted = Counter(head.layer for head in chosen)
    layers = {layer: [head for head in heads if head.layer == layer] for layer in sorted(wanted)}
    possible = math.prod(math.comb(len(own), wanted[layer]) for layer, own in layers.items())
    generator = random.Random(seed)
    seen, found = {frozenset(chosen)}, list[HeadSet]()
    while len(found) < min(count, possible - 1):
        drawn = frozenset(
            head for layer, own in layers.items() for head in generator.sample(own, wanted[layer])
        )
        if drawn not in seen:
            seen.add(drawn)
            found.append(tuple(head for head in heads if head in drawn))
    return found


def most_diagonal(diagonals: Mapping[Head, float], count: int) -> HeadSet:
    """Return the heads whose positions attend most to themselves, in the model's order."""
    strongest = sorted(diagonals, key=lambda head: -diagonals[head])[:count]
    return tuple(head for head in diagonals if head in strongest)


class _Selection(BaseModel):
    """What `select --json` prints."""

    heads: list[str | Head]


class _SelectionRow(BaseModel):
    """What the workflow writes."""

    chosen: _Selection


def read_selection(path: StrPath) -> list[str]:
    """Return the names of the heads that `select`, or the workflow's search, chose."""
    either: TypeAdapter[_Selection | _SelectionRow] = TypeAdapter(_Selection | _SelectionRow)
    try:
        found = either.validate_json("\n".join(read_lines(path)))
    except ValidationError:
        raise BalustradeError(
            f"{path}: is no selection; give what `balustrade select --json` printed, or one of "
            "the workflow's files under selection/"
        ) from None
    selection = found.chosen if isinstance(found, _SelectionRow) else found
    return [str(head) for head in selection.heads]
