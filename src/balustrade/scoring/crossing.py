"""The paper's measure (Eq. 5): a phrase is right if it crosses no phrase of the other tree."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from balustrade.spans import Span


def consistent(spans: Collection[Span], tree: Collection[Span]) -> NDArray[np.bool]:
    """Eq. 5: for each span, whether it is apart from, inside or around every span of `tree`."""
    first, last = np.array([*spans]).reshape(-1, 2).T[:, :, None]
    start, end = np.array([*tree]).reshape(-1, 2).T
    apart = (last < start) | (end < first)
    inside = (start <= first) & (last <= end)
    around = (first <= start) & (end <= last)
    return np.asarray((apart | inside | around).all(axis=1))


@dataclass(frozen=True)
class Scores:
    """Counts of spans, which add up over sentences. The scores are fractions."""

    extracted: int = 0
    extracted_right: int = 0
    reference: int = 0
    reference_right: int = 0
    sentences: int = 0
    skipped: int = 0

    @classmethod
    def of(cls, extracted: Collection[Span], reference: Collection[Span]) -> Self:
        """One sentence. Recall is precision with the two trees' roles swapped."""
        return cls(
            extracted=len(extracted),
            extracted_right=int(consistent(extracted, reference).sum()),
            reference=len(reference),
            reference_right=int(consistent(reference, extracted).sum()),
            sentences=1,
        )

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        parts = list(parts)
        return cls(*(sum(getattr(part, field.name) for part in parts) for field in fields(cls)))

    @property
    def precision(self) -> float:
        return self.extracted_right / self.extracted if self.extracted else 0.0

    @property
    def recall(self) -> float:
        return self.reference_right / self.reference if self.reference else 0.0

    @property
    def f1(self) -> float:
        both = self.precision + self.recall
        return 2 * self.precision * self.recall / both if both else 0.0

    def summary(self) -> dict[str, float]:
        names = ("precision", "recall", "f1", "sentences", "skipped")
        return {name: getattr(self, name) for name in names}
