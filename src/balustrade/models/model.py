"""A model that can attend to sentences."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from balustrade.attention.settings import Identity
from balustrade.attention.source import Attention, Sentence
from balustrade.support.errors import BalustradeError, array_problem
from balustrade.treebanks.reference import Reference

log = logging.getLogger(__name__)

# The attention of the sentences that go to a model together has about this many values.
WINDOW_VALUES = 80_000_000
# With few heads, this many cells in each are enough for large batches.
WINDOW_CELLS = 600_000
_NONE = np.empty((0, 0, 0, 0), np.float32)


class Model(ABC):
    origin: dict[str, object]
    """What a dump says about the model."""
    layers: int
    """The number of those that attend."""
    heads: int
    """Their number in all layers."""

    @property
    def identity(self) -> Identity:
        numbers: Any = self.origin.get("layer_numbers") or range(1, self.layers + 1)
        return Identity.of(self.origin, tuple(numbers), self.heads // self.layers)

    @abstractmethod
    def length(self, sentence: Reference) -> float:
        """Return the sentence's number of positions, or infinity if the model cannot read it."""

    @abstractmethod
    def attend(self, sentences: Sequence[Reference]) -> list[tuple[Sentence, Attention]]:
        """Return each sentence's subwords and attention."""

    def read(
        self, trees: Iterable[Reference], max_length: int
    ) -> Iterator[tuple[Sentence, Attention]]:
        """Yield each sentence. One that is empty or too long keeps its place, without attention."""
        window: list[tuple[Reference, bool]] = []
        cells = too_long = read = 0
        for number, tree in enumerate(trees, 1):
            length = self.length(tree) if tree.words else 0
            fits = 0 < length <= max_length
            if fits and (problem := array_problem(self.heads, int(length))):
                raise BalustradeError(
                    f"sentence {number}: {problem}. Lower `max_length` to skip such sentences."
                )
            window.append((tree, fits))
            too_long += length > max_length
            read += fits
            cells += int(length) ** 2 if fits else 1
            if cells > min(WINDOW_CELLS, WINDOW_VALUES / self.heads):
                yield from self._attend_window(window)
                window, cells = [], 0
        yield from self._attend_window(window)
        skipped = f"{too_long} sentences are over {max_length} subwords, or the model's own limit"
        if not read:
            raise BalustradeError(
                f"no sentence can be read: {skipped if too_long else 'none has words'}"
            )
        if too_long:
            log.warning("%s, and were skipped", skipped)

    def _attend_window(
        self, window: Sequence[tuple[Reference, bool]]
    ) -> Iterator[tuple[Sentence, Attention]]:
        """`window` has each sentence, and whether the model can read it."""
        results = iter(self.attend([tree for tree, fits in window if fits]))
        for tree, fits in window:
            sentence, attention = next(results) if fits else (Sentence(tree.words, [], []), _NONE)
            multiword = tree.arcs.multiword_tokens() if tree.arcs else {}
            yield replace(sentence, multiword=multiword, verbatim=tree.verbatim), attention
