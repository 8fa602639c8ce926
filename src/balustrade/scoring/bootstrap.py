"""The bootstrap over sentences, and the estimates and paired tests that it gives.

A *resampled* array has a value on the real sentences first, and then its value in each resample.
The resamples depend only on the number of sentences, so two scores of the same sentences are
paired. The records that the workflow stores are here too, since reading them must not load numba.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NotRequired, Self, TypedDict

import numpy as np
from numpy.typing import NDArray

from balustrade.attention.heads import Head

Floats = NDArray[np.float64]
Interval = tuple[float, float]

RESAMPLES = 1000
# A system beats a baseline if it is ahead, with a p-value below this.
SIGNIFICANCE_LEVEL = 0.05
# With fewer sentences, the bootstrap finds too many differences that are not there.
FEWEST_SENTENCES = 30
_SEED = 2019
# For more sentences than these, the draws are kept as bytes, and widened a block at a time.
_FEW, _BLOCKS = 1500, 20

# Recall is broken down by these kinds of construction.
LABEL, RELATION, LENGTH = "label", "relation", "length"
# Each range of arc lengths, by its shortest.
ARC_LENGTHS = {11: "11+", 7: "7-10", 4: "4-6", 3: "3", 2: "2", 1: "1"}
LENGTH_NAMES = list(reversed(ARC_LENGTHS.values()))
# A count for each sentence, by the kind of construction and by its name.
Tallies = dict[str, dict[str, list[int]]]


@lru_cache(maxsize=2)
def _draws(sentences: int) -> NDArray[np.number]:
    """Return resamples x sentences: how often each sentence is drawn."""
    generator = np.random.default_rng(_SEED)
    draws = np.empty((RESAMPLES, sentences), np.uint8)
    for row in draws:
        row[:] = np.bincount(generator.integers(sentences, size=sentences), minlength=sentences)
    return draws.astype(np.float64) if sentences <= _FEW else draws


def totals(counts: NDArray[np.number]) -> Floats:
    """Return the column sums of sentences x columns, and then the sums in each resample."""
    values = counts.astype(np.float64)
    blocks = np.split(_draws(len(values)), 1 if len(values) <= _FEW else _BLOCKS)
    return np.vstack([values.sum(axis=0), *(block @ values for block in blocks)])


def interval(estimates: Floats) -> tuple[float, float]:
    """Return the middle 95% of the resamples' estimates. NaN marks a resample that gives none."""
    ordered = np.sort(estimates[1:][~np.isnan(estimates[1:])])
    cut = len(ordered) // 40
    return float(ordered[cut]), float(ordered[-1 - cut])


def p_value(differences: Floats) -> float:
    """Return the two-sided p-value of a resampled difference, against a true difference of 0."""
    as_extreme = np.abs(differences[1:] - differences[0]) >= abs(differences[0]) - 1e-12
    return float((as_extreme.sum() + 1) / (RESAMPLES + 1))


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, resampled: Floats) -> Self:
        """Return the value and the percentile interval of a resampled array."""
        return cls(float(resampled[0]), *interval(resampled))

    @property
    def interval(self) -> tuple[float, float]:
        return self.low, self.high


@dataclass(frozen=True)
class Difference(Estimate):
    """By how much one score is above another on the same sentences."""

    p_value: float

    @classmethod
    def tested(cls, resampled: Floats, sentences: int) -> Self:
        """Return the difference with its test. Too few sentences give no verdict: p is 1."""
        low, high = interval(resampled) if sentences > 1 else (-1.0, 1.0)
        p = p_value(resampled) if sentences >= FEWEST_SENTENCES else 1.0
        return cls(float(resampled[0]), low, high, p)

    @property
    def is_a_lead(self) -> bool:
        return self.value > 0 and self.p_value < SIGNIFICANCE_LEVEL


@dataclass(frozen=True)
class BaselineTest:
    """A paired test against the baseline that scores highest on the same sentences."""

    baseline: str
    baseline_score: float
    """That baseline's F1, or for dependency trees its UAS."""
    difference: Difference
    beats: tuple[str, ...]
    """All the baselines that score significantly lower."""


@dataclass(frozen=True)
class Subscore:
    """The score of one label, or of the sentences of one range of lengths."""

    name: str
    count: int
    """The number of its spans or sentences."""
    score: Estimate


@dataclass(frozen=True)
class Bleu:
    """BLEU, from 0 to 100."""

    score: Estimate
    signature: str
    copy: float
    """The BLEU of the untranslated source."""


@dataclass(frozen=True)
class Relation:
    """How well the best head finds one dependency relation, beside the best fixed offset.

    The head and the offset are chosen on some sentences, and the accuracies are of the others.
    """

    name: str
    arcs: int
    head: Head
    direction: str
    accuracy: Estimate
    offset: int
    """From the dependent to its head, in words."""
    offset_accuracy: Estimate

    def summary(self) -> dict[str, Any]:
        return {
            "arcs": self.arcs,
            "head": str(self.head),
            "direction": self.direction,
            "accuracy": self.accuracy.value,
            "interval": self.accuracy.interval,
            "offset": self.offset,
            "offset_accuracy": self.offset_accuracy.value,
        }


@dataclass(frozen=True)
class Change:
    """The score that some heads have in A and in B, and the difference A - B."""

    name: str
    """A layer such as `L3`, or a head such as `L3H2`."""
    a: float
    b: float
    difference: Difference

    @property
    def significant(self) -> bool:
        return self.difference.p_value < SIGNIFICANCE_LEVEL


class PairedTest(TypedDict):
    """What `Scores.against` returns."""

    difference: float
    interval: Interval
    p_value: float
    sentences: int


class Versus(PairedTest):
    """The paired test against the strongest baseline, as `Scores.versus` returns it."""

    baseline: str
    f1: float
    uas: NotRequired[float]
    """The baseline's score, in the place of `f1` for dependency trees."""
    beats: list[str]
