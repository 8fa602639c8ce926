"""Says how a run's translators fall short: of real ones, and of the paper's."""

from collections.abc import Sequence
from dataclasses import dataclass

from balustrade.reporting import published
from balustrade.results.subjects import ReferenceSet

# A translator with fewer sentence pairs or a lower BLEU than these is called a toy.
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
    bleu: Sequence[float]

    def toy_warning(self) -> str:
        """Return nothing for real translators."""
        if self.pairs >= REAL_PAIRS and max(self.bleu) >= REAL_BLEU:
            return ""
        bleu = " to ".join(dict.fromkeys(f"{pick(self.bleu):.0f}" for pick in (min, max)))
        return (
            f"These translators are toys: they trained on {self.pairs:,} sentence pairs, and have "
            f"a BLEU of {bleu}. Their verdicts say nothing about real translators."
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
