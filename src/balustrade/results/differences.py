"""The row of one comparison, from which its table and its figure are made."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from balustrade.statistics.estimates import Change

if TYPE_CHECKING:  # the row loads without the code that scores
    from balustrade.scoring.comparison import Comparison


@dataclass(frozen=True)
class ComparisonRow:
    language: str
    """Empty outside the workflow."""
    a: str
    b: str
    protocol: str
    method: str
    """Empty if neither side is a model."""
    measure: str
    sentences: int
    skipped: int
    overall: Change
    by_layer: list[Change]
    by_head: list[Change]

    def heads_of(self, layer: Change) -> list[Change]:
        """Return the changes of the heads in one of `by_layer`."""
        per_layer = len(self.by_head) // len(self.by_layer)
        first = self.by_layer.index(layer) * per_layer
        return self.by_head[first : first + per_layer]

    @property
    def title(self) -> str:
        how = f"{self.method} under {self.protocol}" if self.method else f"under {self.protocol}"
        return ", ".join(filter(None, [f"{self.a} minus {self.b}", self.language, how]))


def comparison_row(comparison: "Comparison", method: str, language: str = "") -> ComparisonRow:
    a, b = comparison.a, comparison.b
    return ComparisonRow(
        language,
        *comparison.titles,
        a.protocol.name,
        method,
        a.protocol.headline,
        comparison.sentences,
        comparison.skipped,
        Change("overall", a.value(), b.value(), comparison.tested),
        comparison.by_layer,
        comparison.by_head,
    )
