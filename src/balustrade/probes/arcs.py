"""The features of arcs, and the probability of a word's head: a softmax over the candidates."""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np
from numpy.typing import NDArray

from balustrade.induction.chart_kernels import Floats, Integers
from balustrade.induction.evidence import ArcEvidence
from balustrade.induction.leaf_attention import LeafAttention
from balustrade.induction.parser import mirror_tree
from balustrade.induction.protocols import DEPENDENCY
from balustrade.probes.features import (
    Features,
    Target,
    Weights,
    cross_entropy,
    log_softmax,
    rows_of_heads,
)
from balustrade.probes.kernels import best_heads
from balustrade.scoring.gold import GoldSentence

# The dependent and the head, each with the step to the word that is read in its place.
_STEPS = {
    ("dependent", "head"): (0, 0),
    ("dependent", "word before head"): (0, -1),
    ("dependent", "word after head"): (0, 1),
    ("word before dependent", "head"): (-1, 0),
    ("word after dependent", "head"): (1, 0),
}
_PAIRS = len(_STEPS)
LABEL_INPUTS = 8


class ArcFeatures(Features):
    """All but the distance are square roots of attention. A word receives its column's mean."""

    names = (
        *(f"{dependent} to {head}" for dependent, head in _STEPS),
        *(f"{head} to {dependent}" for dependent, head in _STEPS),
        "distance of rows",
        "head to itself",
        "head receives",
        "root to itself",
        "root receives",
    )
    # Before and after change places.
    mirror_images = (0, 2, 1, 4, 3, 5, 7, 6, 9, 8, *range(2 * _PAIRS, len(names)))
    penalty = 10.0
    rounds, penalty_without_trees = 1, 0.001

    def __init__(self, attention: LeafAttention) -> None:
        roots, size = np.sqrt(attention.matrices(), dtype=np.float32), attention.size
        self._size, self._pairs = size, roots.reshape(len(roots), -1)
        self._distances = attention.distances.astype(np.float32).reshape(len(roots), -1)
        self._words = np.concatenate([roots.diagonal(0, 1, 2), roots.mean(axis=1)])
        # Multiplying by one of these takes a step. At the sentence's edge the word itself stands
        # in for its neighbour, since a zero would give its position away.
        stepped = np.clip(np.arange(size) + np.array([*_STEPS.values()])[..., None], 0, size - 1)
        moves = np.eye(size, dtype=np.float32)[stepped]
        self._dependents, self._heads = moves[:, 0], moves[:, 1]

    def of_heads(self, heads: Sequence[int]) -> Self:
        fewer, count = copy(self), len(self._pairs)
        fewer._pairs = rows_of_heads(self._pairs, count, heads)
        fewer._distances = rows_of_heads(self._distances, count, heads)
        fewer._words = rows_of_heads(self._words, count, heads)
        return fewer

    @staticmethod
    def target(gold: GoldSentence, mirrored: bool = False) -> Target:
        assert gold.arcs is not None
        heads = np.array(gold.arcs.heads)
        return mirror_tree(heads, DEPENDENCY) if mirrored else heads

    def first_guess(self) -> Target:
        attention = self._pairs.reshape(-1, self._size, self._size).astype(np.float64)
        return ArcEvidence(attention + attention.transpose(0, 2, 1)).tree()

    def own_target(self, weights: Weights) -> Target:
        return self.tree(weights)

    def log_probabilities(self, weights: Weights) -> Floats:
        """Return dependents x heads. A word's own cell is for its being the root."""
        square = self._size, self._size
        of_pairs, of_distance, of_words = np.split(weights, [2 * _PAIRS, 2 * _PAIRS + 1])
        forth, back = (of_pairs @ self._pairs).reshape(2, _PAIRS, *square)
        between = (self._dependents @ (forth + back.mT) @ self._heads.mT).sum(axis=0)
        as_head, as_root = of_words.reshape(2, -1) @ self._words
        scores = between + (of_distance @ self._distances).reshape(square) + as_head
        scores = scores.astype(np.float64)
        np.fill_diagonal(scores, as_root)
        return log_softmax(scores)

    def loss(self, weights: Weights, target: Target) -> tuple[float, Weights]:
        loss, by_arc = cross_entropy(self.log_probabilities(weights), head_columns(target))
        by_root = by_arc.diagonal().copy()
        np.fill_diagonal(by_arc, 0)
        forth = self._dependents.mT @ by_arc @ self._heads
        of_pairs = np.concatenate([forth, forth.mT]).reshape(2 * _PAIRS, -1) @ self._pairs.T
        of_words = (np.stack([by_arc.sum(axis=0), by_root]) @ self._words.T).reshape(4, -1)
        return loss, np.vstack([of_pairs, self._distances @ by_arc.ravel(), of_words])

    def tree(self, weights: Weights) -> Integers:
        return best_arcs(self.log_probabilities(weights))

    def tree_among(self, weights: Weights, words: Integers, mirrored: bool) -> Integers:
        """Return the best tree on these words alone. `mirrored` turns the sentence back first."""
        scores = self.log_probabilities(weights)
        return best_arcs((scores[::-1, ::-1] if mirrored else scores)[np.ix_(words, words)])

    def label_inputs(self, heads: Integers, mirrored: bool) -> NDArray[np.float32]:
        """Return words x (`LABEL_INPUTS` x attention heads): what an arc's relation is read from.

        That is the attention between the two words, both ways; from the dependent to its two
        neighbours; and for both words, that to itself and that which it receives.
        """
        words, last = np.arange(self._size), self._size - 1
        columns = head_columns(mirror_tree(heads, DEPENDENCY) if mirrored else heads)
        before, after = np.maximum(words - 1, 0), np.minimum(words + 1, last)
        cells = (words, columns), (columns, words), (words, before), (words, after)
        pairs = [self._pairs[:, rows * self._size + others] for rows, others in cells]
        inputs = np.concatenate([*pairs, self._words, self._words[:, columns]]).T
        return inputs[::-1] if mirrored else inputs


def head_columns(heads: Target) -> Integers:
    """Return the column of each word's head in dependents x heads. A root's is its own."""
    return np.where(heads == 0, np.arange(len(heads)), heads - 1)


def best_arcs(scores: Floats) -> Integers:
    """Return the heads of the best tree with one root. The diagonal has the roots' scores."""
    return best_heads(np.ascontiguousarray(scores, np.float64))
