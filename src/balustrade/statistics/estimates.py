"""Measured values, each with its interval. Scores are fractions."""

from dataclasses import dataclass
from typing import Self

from balustrade.attention.heads import Head
from balustrade.statistics import bootstrap
from balustrade.statistics.bootstrap import Floats
from balustrade.statistics.summaries import RelationSummary

# A system beats a baseline if it is ahead, with a p-value below this.
LEVEL = 0.05
# With fewer sentences, the bootstrap finds too many differences that are not there.
FEWEST_SENTENCES = 30


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, resampled: Floats) -> Self:
        """`resampled` has the value, and then its value in each of the bootstrap's resamples."""
        return cls(float(resampled[0]), *bootstrap.interval(resampled))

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
        interval = bootstrap.interval(resampled) if sentences > 1 else (-1.0, 1.0)
        p_value = bootstrap.p_value(resampled) if sentences >= FEWEST_SENTENCES else 1.0
        return cls(float(resampled[0]), *interval, p_value)

    @property
    def is_a_lead(self) -> bool:
        return self.value > 0 and self.p_value < LEVEL


@dataclass(frozen=True)
class BaselineTest:
    """A paired test against the baseline that scores highest on the same sentences."""

    baseline: str
    baseline_score: float
    """Its F1, or for arcs its UAS."""
    difference: Difference
    beats: tuple[str, ...]
    """All the baselines that the same test puts behind."""


@dataclass(frozen=True)
class Part:
    """The score of one label, or of the sentences of one range of lengths."""

    name: str
    count: int
    """Of its spans or sentences."""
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
    """Some sentences chose the head and the offset. The accuracies are of the others."""

    name: str
    arcs: int
    head: Head
    direction: str
    accuracy: Estimate
    offset: int
    """From the dependent to its head, in words."""
    offset_accuracy: Estimate

    def summary(self) -> RelationSummary:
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
        return self.difference.p_value < LEVEL
