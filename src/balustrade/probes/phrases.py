"""The features of spans, and the probability of a binary tree: the softmax of its spans' scores."""

from collections.abc import Sequence
from copy import copy
from itertools import product
from typing import Self

import numpy as np

from balustrade.induction import chart_kernels
from balustrade.induction.chart_kernels import Floats, Integers
from balustrade.induction.kernels import cohesion
from balustrade.induction.leaf_attention import LeafAttention
from balustrade.probes.features import Features, Target, Weights, rows_of_heads
from balustrade.probes.kernels import inside_outside, read_ends, scatter_to_ends, tree_loss
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.kernels import span_rewards

INSIDE = ("cohesion", "cohesion of the transpose", "closeness of rows")
# The words at a span's ends, as the kernels name them: its first or last word, and a step from it.
ENDS = {"before": (0, -1), "first": (0, 0), "last": (1, 0), "after": (1, 1)}
_READINGS = list(product(ENDS, repeat=2))
_PLACES = np.array([ENDS[row] + ENDS[column] for row, column in _READINGS])


class SpanFeatures(Features):
    names = (*INSIDE, *(f"{row} to {column}" for row, column in _READINGS))
    # Reading backwards turns the list of ends round, and so the list of their pairs.
    mirror_images = (*range(len(INSIDE)), *reversed(range(len(INSIDE), len(names))))
    penalty = 1.0
    rounds, penalty_without_trees = 8, 0.05

    def __init__(self, attention: LeafAttention) -> None:
        matrices, self._size, self._side = attention.matrices(), attention.size, attention.side()
        transposed = np.ascontiguousarray(matrices.transpose(0, 2, 1))
        inside = cohesion(matrices), cohesion(transposed), -attention.costs
        self._inside = np.concatenate(inside, dtype=np.float32)  # (3 x heads) x spans
        self._pairs = np.sqrt(matrices, dtype=np.float32).reshape(len(matrices), -1) / 2

    def of_heads(self, heads: Sequence[int]) -> Self:
        fewer, count = copy(self), len(self._pairs)
        fewer._inside = rows_of_heads(self._inside, count, heads)
        fewer._pairs = rows_of_heads(self._pairs, count, heads)
        return fewer

    @staticmethod
    def target(gold: GoldSentence, mirrored: bool = False) -> Target:
        size, spans = len(gold.leaves), gold.reference
        return _allowed(
            size, np.ascontiguousarray(size - 1 - spans[:, ::-1]) if mirrored else spans
        )

    def first_guess(self) -> Target:
        """Leave plain cohesion out: heads that all attend to one word would lead it astray."""
        others = self._inside[len(self._pairs) :].sum(axis=0, dtype=np.float64)
        return _allowed(self._size, _best_tree(others, self._size, self._side))

    def own_target(self, weights: Weights) -> Target:
        return _allowed(self._size, self.tree(weights))

    def span_scores(self, weights: Weights) -> Floats:
        """Return a chart with each span's score."""
        inside, ends = weights[: len(INSIDE)], weights[len(INSIDE) :]
        values = np.asarray(self._pairs.T @ ends.T, np.float32).reshape(self._size, self._size, -1)
        return np.asarray(inside.ravel() @ self._inside + read_ends(values, _PLACES))

    def loss(self, weights: Weights, target: Target) -> tuple[float, Weights]:
        allowed = np.asarray(target, np.bool)
        loss, by_span = tree_loss(self.span_scores(weights), allowed, self._size)
        inside = (self._inside @ by_span.astype(np.float32)).reshape(len(INSIDE), -1)
        by_pair = scatter_to_ends(by_span, self._size, _PLACES).reshape(self._size**2, -1)
        return loss, np.concatenate([inside, by_pair.T @ self._pairs.T])

    def tree(self, weights: Weights) -> Integers:
        return likeliest_tree(self.span_scores(weights), self._size, self._side)


def likeliest_tree(scores: Floats, size: int, side: int) -> Integers:
    """From a chart of scores, return the tree that is expected to have the most right spans."""
    return _best_tree(inside_outside(scores, size)[1], size, side)


def _best_tree(scores: Floats, size: int, side: int) -> Integers:
    """Return the spans of the binary tree whose scores have the greatest sum."""
    one_head = np.array([0, len(scores)]), np.empty(0, np.int32), scores, np.array([0])
    return chart_kernels.best_tree(size, chart_kernels.SPANS, side, *one_head)


def _allowed(size: int, spans: Integers) -> Target:
    """Return a chart that allows the leaves, and the spans that cross none of these."""
    allowed = span_rewards(size, spans, True) > 0
    allowed[:size] = True
    return allowed
