"""What each head says about a sentence's spans, kept so that any set of heads can give its tree."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from balustrade.attention.source import RowMaxima
from balustrade.induction import chart_kernels, kernels, methods
from balustrade.induction.chart_kernels import Cells, Floats, Integers
from balustrade.induction.equations import consistent
from balustrade.induction.leaf_attention import LeafAttention
from balustrade.induction.methods import Method
from balustrade.support.errors import BalustradeError
from balustrade.treebanks.reference import Span


@dataclass(frozen=True)
class PackedEvidence:
    """Span scores as the kernels take them.

    Head h gives `weights[i]` to `cells[i]`, for i from `offsets[h]` up to `offsets[h + 1]`. With no
    `cells`, each head has a weight for every cell in turn. `chart_kernels.parse` explains `mode`
    and `side`.
    """

    size: int
    mode: int
    side: int
    offsets: Integers
    cells: Cells
    weights: Floats

    @classmethod
    def dense(cls, attention: LeafAttention, mode: int, weights: Floats) -> Self:
        """Return the evidence for `weights` of heads x cells, with a weight in every cell."""
        offsets, no_cells = np.arange(len(weights) + 1) * weights.shape[1], np.empty(0, np.int32)
        return cls(attention.size, mode, attention.side(), offsets, no_cells, weights.ravel())

    def tree(self, heads: Sequence[int] | None = None) -> Integers:
        """Return the sorted spans of the tree that these heads give, or that all give."""
        chosen = np.arange(len(self.offsets) - 1) if heads is None else np.array(sorted(heads))
        arrays = self.offsets, self.cells, self.weights
        return chart_kernels.best_tree(self.size, self.mode, self.side, *arrays, chosen)


@dataclass(frozen=True)
class PlainEvidence:
    """Span scores of heads x n x n, for a method whose decoder no kernel knows."""

    scores: Floats
    decode: Callable[[Floats], Iterable[Span]]
    method: str

    def tree(self, heads: Sequence[int] | None = None) -> Integers:
        """Return the sorted spans of the tree that these heads give, or that all give."""
        total = (self.scores if heads is None else self.scores[sorted(heads)]).sum(axis=0)
        spans = sorted({(first, last) for first, last in self.decode(total) if first != last})
        size = len(total)
        nested = all(0 <= a < b < size and consistent((a, b), spans) for a, b in spans)
        if not nested or len(spans) != size - 1:
            raise BalustradeError(
                f"the method {self.method} decoded {spans}: that is no binary tree of {size} leaves"
            )
        return np.array(spans, np.int64).reshape(-1, 2)


@dataclass(frozen=True)
class ArcEvidence:
    """What each head gives the edge between two words: heads x n x n."""

    weights: Floats

    def tree(self, heads: Sequence[int] | None = None) -> Integers:
        """Return each word's head, in the heaviest spanning tree of these heads or of all."""
        total = (self.weights if heads is None else self.weights[sorted(heads)]).sum(axis=0)
        return kernels.rooted_at_centroid(kernels.spanning_tree(total), total.sum(axis=0))

    def among(self, words: Integers) -> "ArcEvidence":
        """Return the edges between these words alone."""
        return ArcEvidence(np.ascontiguousarray(self.weights[:, words[:, None], words]))


Evidence = PackedEvidence | PlainEvidence | ArcEvidence


def gather_evidence(method: Method, attention: LeafAttention) -> Evidence:
    """Apply the method: with its own kernel if it has one, and else through its plain functions."""
    if method in _KERNELS:
        return _KERNELS[method](attention)
    scores = _span_scores(method, attention)
    if method.decode:
        return PlainEvidence(scores, method.decode, method.name)
    # A chart lists its spans by length, and then by their first leaf.
    by_length = [scores.diagonal(width, 1, 2) for width in range(attention.size)]
    weights = np.concatenate(by_length, axis=1)
    weights[:, : attention.size] = 0  # every tree has every leaf
    return PackedEvidence.dense(attention, chart_kernels.SPANS, np.ascontiguousarray(weights))


def _span_scores(method: Method, attention: LeafAttention) -> Floats:
    matrices = attention.matrices()
    scores = np.asarray(method.span_scores(matrices))
    if scores.shape != matrices.shape or scores.dtype.kind not in "fiub":
        raise BalustradeError(
            f"the method {method.name} returned {scores.dtype} of shape {scores.shape}. It must "
            f"return numbers of the attention's own shape, {matrices.shape}: heads x n x n."
        )
    # Only cells with first < last are spans, and the others may hold anything.
    if not np.isfinite(np.triu(scores, 1)).all():
        raise BalustradeError(f"the method {method.name} gave a span NaN or infinity")
    return scores.astype(np.float64)


def _balusters(attention: LeafAttention) -> PackedEvidence:
    size, heads = attention.size, 0
    rows, columns, peaks = [], [], []
    for part in attention.parts:
        if isinstance(part, RowMaxima):
            row, column = np.divmod(part.cells, size)
            kept = row.astype(np.int32), column.astype(np.int32), part.peaks.astype(np.float64)
        else:
            kept = kernels.harden(part.ravel(), size)
        rows.append(kept[0] + heads * size)
        columns.append(kept[1])
        peaks.append(kept[2])
        heads += len(part)
    joined = np.concatenate(rows), np.concatenate(columns), np.concatenate(peaks)
    return PackedEvidence(
        size, chart_kernels.BALUSTERS, 0, *kernels.balusters(*joined, heads, size)
    )


def _gaps(attention: LeafAttention) -> Floats:
    """Return heads x (n - 1): the distance between each two neighbouring rows."""
    return attention.distances.diagonal(1, 1, 2).copy()


def _distance(attention: LeafAttention) -> PackedEvidence:
    return PackedEvidence.dense(attention, chart_kernels.GAPS, _gaps(attention))


def _chart(attention: LeafAttention) -> PackedEvidence:
    return PackedEvidence.dense(attention, chart_kernels.SPANS, -attention.costs)


def _vote(attention: LeafAttention) -> PackedEvidence:
    weights = -attention.costs
    kernels.add_votes(weights, _gaps(attention), attention.side(), methods.VOTE_WEIGHT)
    return PackedEvidence.dense(attention, chart_kernels.SPANS, weights)


def _cohesion(attention: LeafAttention) -> PackedEvidence:
    weights = np.concatenate([kernels.cohesion(np.asarray(part)) for part in attention.parts])
    return PackedEvidence.dense(attention, chart_kernels.SPANS, weights)


def _spanning(attention: LeafAttention) -> ArcEvidence:
    return ArcEvidence(methods.edge_scores(attention.matrices()))


_KERNELS: dict[Method, Callable[[LeafAttention], Evidence]] = {
    methods.BALUSTERS: _balusters,
    methods.DISTANCE: _distance,
    methods.CHART: _chart,
    methods.VOTE: _vote,
    methods.COHESION: _cohesion,
    methods.SPANNING: _spanning,
}
