"""A task: a model, the sentences that it is tried on, and how well it does on them."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from balustrade.errors import BalustradeError
from balustrade.masking.effects import Measure
from balustrade.masking.hooks import Layers
from balustrade.masking.material import Item, Material
from balustrade.statistics import bootstrap
from balustrade.statistics.bootstrap import Floats

log = logging.getLogger(__name__)

# The most diagonal heads are found on the first so many sentences.
DIAGONAL_SENTENCES = 200


class Task(ABC):
    measure: Measure = "loss"
    """The main one."""

    def __init__(
        self, model: str, layers: Layers, material: Material, readable: Callable[[str, int], bool]
    ) -> None:
        """`readable` says whether the model can read a sentence, given its place in its item."""
        self.model, self.layers, self.material = model, layers, material.name
        self.items: list[Item] = [
            item
            for item in material.items
            if all(text.strip() and readable(text, place) for place, text in enumerate(item))
        ]
        self.skipped = len(material.items) - len(self.items)
        why = "empty, or over `max_length` or the model's own limit"
        if not self.items:
            raise BalustradeError(f"{material.name}: has no sentence that is not {why}")
        if self.skipped:
            log.warning("%s: skipped %d lines that are %s", material.name, self.skipped, why)

    @abstractmethod
    def run(self) -> dict[Measure, Floats]:
        """Return each measure's value, and then its value in each of the bootstrap's resamples."""

    @abstractmethod
    def diagonals(self) -> Floats:
        """Return layers x heads: the attention that positions give to themselves, in all."""


def ratio(numerators: Floats, denominators: Floats) -> Floats:
    """Return the ratio of two sums over sentences, and then that ratio in each resample."""
    sums = bootstrap.totals(np.column_stack([numerators, denominators]))
    return sums[:, 0] / sums[:, 1]
