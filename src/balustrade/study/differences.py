"""The row of one comparison, from which its table and its figure are made."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from balustrade.induction.protocols import TITLES
from balustrade.scoring.bootstrap import Change

if TYPE_CHECKING:  # the row loads without the code that scores
    from balustrade.scoring.comparison import Comparison


@dataclass(frozen=True)
class ComparisonRow:
    language: str
    """The language that both systems read. It is empty outside the workflow."""
    a: str
    b: str
    protocol: str
    method: str
    """The method that made the trees. It is empty if neither side is a model."""
    measure: str
    sentences: int
    skipped: int
    overall: Change
    by_layer: list[Change]
    by_head: list[Change]
    reference: str = ""
    draws: int = 0
    fitted_on: int = 0
    """For probes: the number of draws, and of trees in each."""
    caution: str = ""
    """How the dumps were made differently, if they were."""
    on: str = "attention"
    """What the probes read."""

    def heads_of(self, layer: Change) -> list[Change]:
        """Return the changes of the heads in one of `by_layer`."""
        per_layer = len(self.by_head) // len(self.by_layer)
        first = self.by_layer.index(layer) * per_layer
        return self.by_head[first : first + per_layer]

    @property
    def title(self) -> str:
        return f"{self.a} minus {self.b}"

    @property
    def conditions(self) -> str:
        """Say what was measured, and on what."""
        reader = f" of the method {self.method}" if self.method else ""
        reader = f" of probes on the {self.on}" if self.draws else reader
        under = "" if self.measure == "uas" else f" under the protocol {self.protocol}"
        text = f"{TITLES[self.measure]}{reader}{under}, on {self.sentences:,} sentences"
        text += f" of {self.reference}" if self.reference else ""
        text += f" ({self.skipped:,} skipped)." if self.skipped else "."
        if self.draws:
            text += (
                f" Probes were fitted on {self.draws} disjoint draws of {self.fitted_on:,} trees, "
                "and each sentence is scored by those that did not see it."
            )
        return f"{self.caution} {text}".strip()

    @property
    def intervals(self) -> str:
        return f"95% intervals over sentences{' and draws' if self.draws else ''}"


def comparison_row(comparison: "Comparison", reference: str, language: str = "") -> ComparisonRow:
    protocol = comparison.a.protocol
    return ComparisonRow(
        language,
        *comparison.names,
        protocol.name,
        comparison.method,
        protocol.headline,
        comparison.sentences,
        comparison.skipped,
        comparison.overall,
        comparison.by_layer,
        comparison.by_head,
        reference,
        len(comparison.draws),
        comparison.fitted_on,
        comparison.caution,
        comparison.on,
    )
