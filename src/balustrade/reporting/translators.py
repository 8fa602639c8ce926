"""Says how a run's translators fall short: of real ones, and of the paper's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from balustrade.reporting import published
from balustrade.reporting.tables.columns import value_range
from balustrade.results.rows import HeadsRow, SelectionRow
from balustrade.results.subjects import ReferenceSet

# A translator with fewer sentence pairs or a lower BLEU than these is called small.
REAL_PAIRS, REAL_BLEU = 100_000, 15


@dataclass(frozen=True)
class Translators:
    layers: int
    width: int
    subwords: int
    epochs: float
    """Of the one that trained least."""
    pairs: int
    """The number of sentence pairs that they trained on."""
    bleu: Mapping[str, float]
    selections: Sequence[SelectionRow] = ()
    heads: Sequence[HeadsRow] = ()

    def size_warning(self) -> str:
        """Return nothing for real translators."""
        if self.pairs >= REAL_PAIRS and max(self.bleu.values()) >= REAL_BLEU:
            return ""
        return (
            f"These are small models, which say little about real translators: they trained on "
            f"{self.pairs:,} sentence pairs, and have a BLEU of "
            f"{value_range(self.bleu.values(), '{:.0f}')}."
        )

    def lacks(self, references: Sequence[ReferenceSet]) -> str:
        """Return one sentence, with those of the paper's conditions that this run lacks."""
        size = f"{self.layers} layers of width {self.width}"
        training = f"{self.epochs:g} epochs on {self.pairs:,} pairs"
        conditions = {
            f"model size ({size}, against {published.LAYERS} of {published.WIDTH})": (
                self.layers >= published.LAYERS and self.width >= published.WIDTH
            ),
            f"training ({training}, against {published.EPOCHS} on {published.PAIRS:,})": (
                self.epochs >= published.EPOCHS and self.pairs >= published.PAIRS
            ),
            f"vocabulary ({self.subwords:,} subwords, against {published.SUBWORDS:,})": (
                self.subwords >= published.SUBWORDS
            ),
            "test sentences from the translators' own corpus": all(
                (each.in_corpus or 0) > 0.5 for each in references
            ),
            "reference trees from the Stanford parser": all(
                "stanford" in each.name.lower() for each in references
            ),
        }
        lacking = [name for name, met in conditions.items() if not met]
        if not lacking:
            return "This run has the paper's size, training, vocabulary, sentences and parser."
        return f"Of the paper's conditions, this run lacks its {'; its '.join(lacking)}."
