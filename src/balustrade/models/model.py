"""A model that can attend to sentences."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import tee
from typing import Any

import numpy as np

from balustrade.attention.settings import Identity
from balustrade.attention.source import Attention, Sentence
from balustrade.errors import BalustradeError
from balustrade.syntax.reference import Reference

log = logging.getLogger(__name__)

# The attention of the sentences that go to a model together has about this many values.
WINDOW_VALUES = 80_000_000
# With few heads, this many cells in each are enough for large batches.
WINDOW_CELLS = 600_000
_NO_ATTENTION = np.empty((0, 0, 0, 0), np.float32)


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
    def length(self, words: Sequence[str]) -> float:
        """Return the sentence's number of positions, or infinity if the model cannot read it."""

    @abstractmethod
    def attend(self, sentences: Sequence[Sequence[str]]) -> list[tuple[Sentence, Attention]]:
        """Return each sentence's subwords and attention."""

    def read(
        self, trees: Iterable[Reference], max_length: int
    ) -> Iterator[tuple[Sentence, Attention]]:
        """Yield the attention over each tree's words, with the tree's multiword tokens."""
        ahead, behind = tee(trees)
        attended = self.attend_all((tree.words for tree in ahead), max_length)
        for (sentence, attention), tree in zip(attended, behind, strict=True):
            multiword = tree.arcs.multiword_tokens() if tree.arcs else {}
            yield replace(sentence, multiword=multiword), attention

    def attend_all(
        self, sentences: Iterable[list[str]], max_length: int
    ) -> Iterator[tuple[Sentence, Attention]]:
        """Yield each sentence. One that is empty or too long keeps its place, without attention."""
        window: list[tuple[list[str], bool]] = []
        cells = too_long = read = 0
        for words in sentences:
            length = self.length(words) if words else 0
            fits = 0 < length <= max_length
            window.append((words, fits))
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
        self, window: Sequence[tuple[list[str], bool]]
    ) -> Iterator[tuple[Sentence, Attention]]:
        """`window` has each sentence's words, and whether the model can read them."""
        results = iter(self.attend([words for words, fits in window if fits]))
        for words, fits in window:
            yield next(results) if fits else (Sentence(words, [], []), _NO_ATTENTION)
