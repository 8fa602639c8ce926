"""The probe on one layer's hidden states, or on the input embeddings.

One linear map gives each word a few vectors. Those score each pair of words: a dependent and its
head, or a span's first and last word. The losses and the decoders are those of the attention.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from balustrade.attention.source import AttentionSource
from balustrade.induction.chart_kernels import Floats, Integers
from balustrade.induction.leaf_attention import SentenceAttention
from balustrade.induction.protocols import Leaves, Protocol
from balustrade.probes.arcs import best_arcs, head_columns
from balustrade.probes.features import Target, cross_entropy, log_softmax
from balustrade.probes.kernels import tree_loss
from balustrade.probes.linear import PASSES, Matrix, fit_linear, project
from balustrade.probes.parser import FittedParser
from balustrade.probes.phrases import likeliest_tree
from balustrade.support.errors import BalustradeError

# The shortest distance of each range. With their negatives and 0 they give the `RANGES`.
DISTANCES = (1, 2, 3, 4, 6, 10)
RANGES = 2 * len(DISTANCES) + 1
RANK = 32
# A word's outputs, as `pair_scores` names them. The first three start at random.
_SIZES = RANK, RANK, RANK, RANGES, RANGES, 1
_PARTS = [slice(*ends) for ends in pairwise(accumulate(_SIZES, initial=0))]
OUTPUTS = sum(_SIZES)
# What `word_inputs` says of a leaf's place, after the vectors.
FLAGS = 4
NEIGHBOURS_GAIN, INSIDE_GAIN = 0.5, 0.5
# While a probe is fitted, each wrong head or span gets so much more, which it must overcome.
MARGIN = 2.0


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StateProbe(FittedParser):
    """Its `weights` map `word_inputs` to `OUTPUTS` numbers."""

    layer: int

    @property
    def width(self) -> int:
        """The length of the vectors that it reads."""
        return (len(self.weights) - 1 - FLAGS) // len(words_read(self.protocol))

    @property
    def label_width(self) -> int:
        return 2 * (self.width + FLAGS) + RANGES

    def check(self, source: AttentionSource) -> None:
        require_states(source, self.on)
        self.check_models([member.identity for member in source.members], source.title)
        layers, width = source.states_shape
        if self.layer >= layers or (self.layer and self.width != width):
            raise BalustradeError(
                f"{source.title}: has {layers - 1} layers of width {width}, but the parser reads "
                f"layer {self.layer} of width {self.width}"
            )

    def tree(self, sentence: SentenceAttention) -> Integers:
        scores = self._scores(sentence)
        if self.protocol.arcs:
            return best_arcs(log_softmax(scores))
        return likeliest_tree(scores[_spans(len(scores))], len(scores), side=0)

    def tree_among(self, sentence: SentenceAttention, words: Integers) -> Integers:
        return best_arcs(log_softmax(self._scores(sentence))[np.ix_(words, words)])

    def label_inputs(self, sentence: SentenceAttention, heads: Integers) -> Matrix:
        return arc_inputs(self._inputs(sentence), heads)

    def signature(self, source: AttentionSource) -> dict[str, str | None]:
        layer = str(self.layer) if self.layer else None
        return {"method": self.kind, "on": self.on, "layer": layer} | super().signature(source)

    def _inputs(self, sentence: SentenceAttention) -> Matrix:
        vectors = sentence.states()[self.layer, :, : self.width]
        # Narrow embeddings are padded with zeros only in a dump that has wider states too.
        if missing := self.width - vectors.shape[1]:
            vectors = np.pad(vectors, ((0, 0), (0, missing)))
        return word_inputs(vectors, sentence.leaves, self.protocol)

    def _scores(self, sentence: SentenceAttention) -> Floats:
        return pair_scores(project(self._inputs(sentence), self.weights), self.protocol)


def require_states(source: AttentionSource, on: str) -> None:
    if len(source.members) > 1:
        raise BalustradeError(f"{source.title}: a probe on {on} reads one dump, and no pool")
    if not source.holds(on):
        raise BalustradeError(
            f"{source.title}: has no {on}. Dump it again with `balustrade attend --states`."
        )


def words_read(protocol: Protocol) -> list[int]:
    """Return the steps from a leaf to the words that are read for it."""
    return [0] if protocol.arcs else [0, -1, 1]


def word_inputs(vectors: NDArray[np.float16], leaves: Leaves, protocol: Protocol) -> Matrix:
    """Return what is read of each leaf: its word's vector, and for phrases its two neighbours'.

    A neighbour may be punctuation, and at the sentence's edge it is the word itself. The flags mark
    the first and the last leaf, and tell the parts of a multiword token apart.
    """
    words = np.array(leaves.word_of)
    read = vectors.astype(np.float32).take(
        words[:, None] + words_read(protocol), axis=0, mode="clip"
    )
    flags = np.zeros((len(words), FLAGS), np.float32)
    flags[0, 0] = flags[-1, 1] = 1
    flags[1:, 2] = flags[:-1, 3] = words[1:] == words[:-1]
    return np.hstack([read.reshape(len(words), -1), flags])


def arc_inputs(inputs: Matrix, heads: Integers) -> Matrix:
    """Return what a relation is read from: the inputs of both words, and their distance."""
    columns = head_columns(heads)
    ranges = _ranges(len(heads))[np.arange(len(heads)), columns]
    return np.hstack([inputs, inputs[columns], np.eye(RANGES, dtype=np.float32)[ranges]])


def pair_scores(outputs: Matrix, protocol: Protocol) -> Floats:
    """Return dependents x heads, with the roots on the diagonal; or first words x last words.

    A score is a bilinear form, less the squared distance of the two words' points (Hewitt and
    Manning, 2019), plus each word's own score for being so far from the other. A span also gets a
    sum over its words.
    """
    as_row, as_column, points, of_row, of_column, inside = (outputs[:, part] for part in _PARTS)
    words, ranges, gram = np.arange(len(outputs)), _ranges(len(outputs)), points @ points.T
    squares = gram.diagonal()
    scores = as_row @ as_column.T - (squares[:, None] + squares - 2 * gram)
    scores += of_row[words[:, None], ranges] + of_column[words, ranges]
    if not protocol.arcs:
        sums = INSIDE_GAIN * inside.cumsum()
        scores += sums - sums[:, None]
    return np.asarray(scores, np.float64)


def pair_loss(outputs: Matrix, target: Target, protocol: Protocol) -> tuple[float, Matrix]:
    """Return the loss of one sentence, and its gradient by the outputs."""
    scores, size = pair_scores(outputs, protocol), len(outputs)
    words, ranges, by_inside = np.arange(size), _ranges(size), np.zeros(size)
    if protocol.arcs:
        columns = head_columns(target)
        scores[words, columns] -= MARGIN
        loss, by_pair = cross_entropy(log_softmax(scores), columns)
    else:
        allowed, by_pair = np.asarray(target, np.bool), np.zeros((size, size), np.float32)
        loss, by_span = tree_loss(scores[_spans(size)] + MARGIN * ~allowed, allowed, size)
        by_pair[_spans(size)] = by_span
        by_inside = INSIDE_GAIN * (by_pair.sum(axis=0) - by_pair.sum(axis=1))[::-1].cumsum()[::-1]
    as_row, as_column, points = (outputs[:, part] for part in _PARTS[:3])
    both_ways = by_pair + by_pair.T
    by_points = 2 * (both_ways @ points - both_ways.sum(axis=1, keepdims=True) * points)
    by_range = [
        np.bincount((RANGES * owners + ranges).ravel(), by_pair.ravel(), size * RANGES)
        for owners in (words[:, None], words)
    ]
    parts = [by_pair @ as_column, by_pair.T @ as_row, by_points, *by_range, by_inside]
    return loss, np.hstack([part.reshape(size, -1) for part in parts], dtype=outputs.dtype)


def fit_pairs(
    inputs: Sequence[Matrix], targets: Sequence[Target], protocol: Protocol, passes: int = PASSES
) -> tuple[Matrix, float]:
    """Return a probe's weights for the sentences' `word_inputs`, and the loss of the last pass."""
    gains = np.ones(inputs[0].shape[1], np.float32)
    if not protocol.arcs:
        gains[(len(gains) - FLAGS) // 3 : -FLAGS] = NEIGHBOURS_GAIN

    def loss(number: int, outputs: Matrix) -> tuple[float, Matrix]:
        return pair_loss(outputs, targets[number], protocol)

    return fit_linear(inputs, loss, np.arange(OUTPUTS) < 3 * RANK, gains, passes)


@lru_cache(maxsize=128)
def _ranges(size: int) -> Integers:
    """Return n x n: the range of the signed distance from each row to each column."""
    steps = np.arange(size) - np.arange(size)[:, None]
    ranges: Integers = np.sign(steps) * np.searchsorted(DISTANCES, abs(steps), "right")
    return len(DISTANCES) + ranges


@lru_cache(maxsize=128)
def _spans(size: int) -> tuple[Integers, Integers]:
    """Return the first and the last leaf of each span, in the order of a chart."""
    widths, lasts = np.triu_indices(size)
    return lasts - widths, lasts
