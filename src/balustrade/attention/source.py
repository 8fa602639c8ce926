"""A source of attention: sentences with their matrices, in a dump, in memory or in a pool."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import PurePath
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from balustrade.attention.heads import Head, HeadNames, all_heads, choose_heads
from balustrade.attention.settings import Identity
from balustrade.support.errors import BalustradeError
from balustrade.treebanks.reference import Verbatim

EOS_TEXT = "EOS"

# layers x heads x positions x positions; rows are output states, and each sums to 1.
Attention = NDArray[np.float32]
# (1 + layers) x words x width: the input embeddings, and then each layer's output. Each vector has
# a mean square of 1. A source may hold the embeddings alone.
States = NDArray[np.float16]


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


class Attended(NamedTuple):
    """What a model made of one sentence."""

    sentence: Sentence
    attention: Attention
    states: States | None = None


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
    states_shape = (0, 0)
    """The first and the last axis of its `States`: 1 + layers, and the width. A pool has none."""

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

    def holds(self, vectors: str) -> bool:
        """Whether it has `embeddings`, or `states`."""
        return self.states_shape[0] > ("embeddings", "states").index(vectors)

    def states(self, index: int) -> States:
        """Return a sentence's states, if `states_shape` says that there are any."""
        raise BalustradeError(f"{self.title}: has no hidden states. Dump it with `--states`.")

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


class Pool(AttentionSource):
    """Several models' attention over the same sentences, as if all their heads were one model's."""

    def __init__(self, members: Sequence[ModelAttention]) -> None:
        first = members[0]
        for other in members[1:]:
            if len(other) != len(first):
                raise BalustradeError(
                    f"dumps to pool must have the same sentences, but {first.title} has "
                    f"{len(first)} and {other.title} has {len(other)}"
                )
        self._members = members
        self.title = ", ".join(member.title for member in members)
        self.heads = []
        for member, name in zip(members, _distinct_names(members), strict=True):
            self.heads += all_heads(member.layer_numbers, member.per_layer, name)

    @property
    def members(self) -> Sequence[ModelAttention]:
        return self._members

    def __len__(self) -> int:
        return len(self._members[0])

    def sentences(self, index: int, same_subwords: bool = False) -> list[Sentence]:
        sentences = [member.sentence(index) for member in self._members]
        first = sentences[0]
        for member, other in zip(self._members[1:], sentences[1:], strict=True):
            where = f"{self._members[0].title} and {member.title}, sentence {index + 1}"
            if other.words != first.words:
                raise BalustradeError(
                    f"{where}: dumps to pool must have the same words\n"
                    f"  {' '.join(first.words)}\n  {' '.join(other.words)}"
                )
            if same_subwords and other.word_of != first.word_of:
                raise BalustradeError(
                    f"{where}: the subwords differ, and they are this protocol's leaves. "
                    "Pool these dumps under `words` or `standard`."
                )
        return sentences


def _distinct_names(members: Sequence[ModelAttention]) -> list[str]:
    """Return the models' names if they differ; else their files' names, paths or numbers."""
    for candidates in (
        [str(member.origin.get("name") or member.short_title) for member in members],
        [member.short_title for member in members],
        [member.title for member in members],
    ):
        names = [name.replace(",", "_") for name in candidates]
        if len({name.upper() for name in names}) == len(names):
            return names
    return [f"{name}.{number}" for number, name in enumerate(names, 1)]


def contrasting_names(a: AttentionSource, b: AttentionSource) -> tuple[str, str]:
    """Return the models' names; with those of their files, if the two would be the same."""
    first, second = (" + ".join(map(_name, each.members)) for each in (a, b))
    if first != second:
        return first, second
    files = PurePath(a.title).name, PurePath(b.title).name
    marks = next(pair for pair in (files, (a.title, b.title), "AB") if pair[0] != pair[1])
    return f"{first} ({marks[0]})", f"{second} ({marks[1]})"


def _name(member: ModelAttention) -> str:
    """Return the model's name; for trees and imported attention, that of their file."""
    identity = member.identity
    return identity.title if member.heads and (identity.name or identity.model) else member.title


def made_differently(a: AttentionSource, b: AttentionSource) -> dict[str, tuple[str, str]]:
    """Return each setting that both record and that differs, with its two values."""
    if not (a.heads and b.heads):  # a file of trees
        return {}
    ours, theirs = _settings(a), _settings(b)
    return {key: (own, theirs[key]) for key, own in ours.items() if theirs.get(key, own) != own}


def _settings(source: AttentionSource) -> dict[str, str]:
    found: dict[str, list[str]] = {}
    for member in source.members:
        own = member.identity.reading if member.origin.get("kind") == "pretrained" else {}
        if own.get("sink") == "no" and not (member.maxima_only or member.causal):
            del own["sink"]  # an encoder never has one
        own["punctuation"] = "stripped" if member.stripped else "read"
        own["shape"] = f"{member.layers} x {member.per_layer} heads"
        for key, value in own.items():
            found.setdefault(key, []).append(value)
    return {key: " + ".join(dict.fromkeys(values)) for key, values in found.items()}
