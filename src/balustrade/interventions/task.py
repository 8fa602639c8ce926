"""A task: a model, the sentences that it is run on, and how well it does on them."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
from torch import Tensor

from balustrade.interventions.effects import Accuracy, Measure
from balustrade.interventions.hooks import Layers
from balustrade.interventions.material import Item, Material
from balustrade.scoring import bootstrap
from balustrade.scoring.bootstrap import Floats
from balustrade.support.errors import BalustradeError

log = logging.getLogger(__name__)

# The most diagonal heads are found on the first so many sentences.
DIAGONAL_SENTENCES = 200
NEEDS_TARGET = "is a translator; give a `text` and its `target`, or `arcs` and their `target`"


@dataclass(frozen=True)
class Measured:
    """The scores of one pass over the sentences."""

    values: dict[Measure, Floats]
    """Each measure's value, and then its value in each of the bootstrap's resamples."""
    paradigms: dict[str, Accuracy] = field(default_factory=dict)


class Task(ABC):
    """Runs a model on the items that it can read, with hooks on its `layers`."""

    measure: Measure = "loss"
    """The measure that the task is judged by."""
    causal = False
    subwords: Floats
    """For each item, the number of subwords that its loss is summed over."""

    def __init__(
        self, model: str, layers: Layers, material: Material, usable: Callable[[Item], bool]
    ) -> None:
        """Keep the items that are `usable`, and count the others as skipped."""
        self.model, self.layers, self.material = model, layers, material.name
        kept = [all(item) and usable(item) for item in material.items]
        self.items = list(compress(material.items, kept))
        self.trees = list(compress(material.trees, kept))
        self.paradigms = list(compress(material.paradigms, kept))
        self.skipped = len(kept) - len(self.items)
        why = "empty, or over `max_length` or the model's own limit"
        if material.kind == "pairs":
            why += ", or the same subwords as the other of its pair"
        if not self.items:
            raise BalustradeError(f"{material.name}: has no sentence that is not {why}")
        if self.skipped:
            log.warning(
                "%s: skipped %d lines with a sentence that is %s", material.name, self.skipped, why
            )

    @abstractmethod
    def run(self) -> Measured:
        """Run the model on every item, and return its scores."""

    @abstractmethod
    def diagonals(self) -> Floats:
        """Return layers x heads: the attention that positions give to themselves, in all."""

    @abstractmethod
    def word_of(self, index: int) -> Sequence[int | None]:
        """Return the word at each position that the model reads of a tree's sentence."""

    @abstractmethod
    def cut_losses(self, index: int, cells: Tensor) -> Floats:
        """Return an item's loss in each pass. `cells`, passes x n x n, get no attention."""


def ratio(numerators: Floats, denominators: Floats) -> Floats:
    """Return the ratio of two sums over sentences, and then that ratio in each resample."""
    sums = bootstrap.totals(np.column_stack([numerators, denominators]))
    return sums[:, 0] / sums[:, 1]
