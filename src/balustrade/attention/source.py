"""Sentences with their attention, wherever it is kept: in a dump, in memory, or in a pool."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from balustrade.attention.heads import Head, HeadNames, all_heads, choose_heads
from balustrade.attention.settings import Identity
from balustrade.errors import BalustradeError
from balustrade.syntax.writing import Verbatim

EOS_TEXT = "EOS"

# layers x heads x positions x positions; rows are output states, and each sums to 1.
Attention = NDArray[np.float32]


@dataclass(frozen=True)
class Sentence:
    words: list[str]
    subwords: list[str]
    """One for each position, a final EOS included. A sentence that was skipped has none."""
    word_of: list[int | None]
    """The index of each position's word, or None for EOS."""
    multiword: dict[int, list[str]] = field(default_factory=dict)
    """The syntactic words inside some of `words`, as a treebank gave them: `de le` in `du`."""
    verbatim: Verbatim | None = field(default=None, compare=False, repr=False)
    """How a treebank in CoNLL-U wrote it."""


@dataclass(frozen=True)
class RowMaxima:
    """What Eq. 1 leaves of a sentence's attention: the maxima, and their places in the array."""

    heads: int
    cells: NDArray[np.uint32]
    peaks: NDArray[np.float32]

    @classmethod
    def of(cls, attention: Attention) -> Self:
        peaks = attention.max(axis=-1, keepdims=True, initial=0)
        cells = np.flatnonzero((attention == peaks) & (peaks > 0)).astype(np.uint32)
        return cls(attention.shape[0] * attention.shape[1], cells, attention.ravel()[cells])

    def __len__(self) -> int:
        return self.heads


class AttentionSource(ABC):
    """The same sentences, as one model or several attend to them. Several threads may read it."""

    title: str
    """What error messages call it."""
    heads: list[Head]
    """Layer by layer, and model by model."""

    @property
    @abstractmethod
    def members(self) -> Sequence["ModelAttention"]:
        """Each model's own attention."""

    @abstractmethod
    def sentences(self, index: int, same_subwords: bool = False) -> list[Sentence]:
        """Return a sentence as each of the members has it."""

    @abstractmethod
    def __len__(self) -> int:
        """Return the number of sentences."""

    @property
    def stripped(self) -> bool:
        """Whether punctuation was kept from the model."""
        return bool(self.members[0].origin.get("strip_punctuation"))

    @property
    def limited(self) -> bool:
        """Whether it has only the first sentences of the text that the models were given."""
        return self.members[0].origin.get("limit") == len(self)

    def indices(self, heads: Iterable[Head]) -> list[int]:
        """Return the places of the given heads among all `heads`, in rising order."""
        return sorted(self._index_of[head] for head in heads)

    @cached_property
    def _index_of(self) -> dict[Head, int]:
        return {head: index for index, head in enumerate(self.heads)}

    def require_full_matrices(self) -> None:
        for member in self.members:
            if member.maxima_only:
                raise BalustradeError(
                    f"{member.title}: is hardened: it holds only each row's maximum, which serves "
                    "only the method `balusters` under the protocol `paper`. Dump it again in full."
                )


class ModelAttention(AttentionSource):
    """One model's attention."""

    def __init__(
        self, title: str, layers: int, per_layer: int, origin: dict[str, object], maxima_only: bool
    ) -> None:
        """`origin` says where the attention came from, as a dump's attribute `source` does."""
        self.title, self.origin, self.maxima_only = title, origin, maxima_only
        self.layers, self.per_layer = layers, per_layer
        numbers: Any = origin.get("layer_numbers") or range(1, layers + 1)
        self.layer_numbers: tuple[int, ...] = tuple(numbers)
        """In a hybrid model, only some layers attend."""
        self.heads = all_heads(self.layer_numbers, per_layer)

    @abstractmethod
    def sentence(self, index: int) -> Sentence: ...

    @abstractmethod
    def stored(self, index: int) -> Attention | RowMaxima:
        """Return a sentence's attention in the form in which it is kept."""

    @property
    def identity(self) -> Identity:
        return Identity.of(self.origin, self.layer_numbers, self.per_layer)

    @cached_property
    def causal(self) -> bool:
        """Whether no position attends to a later one, in the first sentences that could show it."""
        long_enough = (i for i in range(len(self)) if len(self.sentence(i).subwords) > 2)
        first = [*islice(long_enough, 10)]
        return bool(first) and not any(np.triu(self.attention(i), 1).any() for i in first)

    @cached_property
    def mean_by_distance(self) -> Attention:
        """Layers x heads x distances: the mean attention from far behind to as far ahead."""
        sizes = [len(self.sentence(index).subwords) for index in range(len(self))]
        middle = max(sizes) - 1
        sums = np.zeros((self.layers, self.per_layer, 2 * middle + 1))
        cells = np.zeros(2 * middle + 1)
        for index in np.flatnonzero(sizes).tolist():
            attention, size = self.attention(index), sizes[index]
            for row in range(size):
                distances = slice(middle - row, middle - row + size)
                sums[..., distances] += attention[:, :, row]
                cells[distances] += 1
        return (sums / cells).astype(np.float32)

    @property
    def short_title(self) -> str:
        return self.title

    @property
    def members(self) -> Sequence[Self]:
        return [self]

    def sentences(self, index: int, same_subwords: bool = False) -> list[Sentence]:
        return [self.sentence(index)]

    def attention(self, index: int) -> Attention:
        """Return a sentence's attention: layers x heads x n x n."""
        self.require_full_matrices()
        return np.asarray(self.stored(index))

    def matrices(self, index: int, heads: HeadNames | None = None) -> Attention:
        """Return a sentence's attention in the named heads, or in all: heads x n x n."""
        size = len(self.sentence(index).subwords)
        matrices = self.attention(index).reshape(len(self.heads), size, size)
        if heads is None:
            return matrices
        return matrices[self.indices(choose_heads(self.heads, heads))]
