"""The methods that turn attention into a tree, written to be read. The kernels must agree.

Attention is heads x n x n. So are span scores: `scores[head, first, last]` is what a head gives
the span from leaf `first` to leaf `last`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from balustrade.induction import equations
from balustrade.induction.protocols import Floats, Protocol
from balustrade.support.errors import BalustradeError
from balustrade.support.plugins import load_plugin, plugin_name
from balustrade.treebanks.reference import Span

# More than all heads' costs over a tree, so that the costs only break ties between votes.
VOTE_WEIGHT = 2.0**20
SpanScores = Callable[[Floats], ArrayLike]


def baluster_scores(attention: Floats) -> Floats:
    """Eq. 1 and 2: give each span the weight of its balusters."""
    scores = np.zeros_like(attention)
    for head, matrix in enumerate(attention):
        for (first, last), weight in equations.baluster_weights([equations.harden(matrix)]).items():
            scores[head, first, last] = weight
    return scores


def baluster_tree(scores: Floats) -> list[Span]:
    """Eq. 3 and 4: return the best tree, for scores of n x n."""
    weights = {(a, b): float(scores[a, b]) for a, b in np.argwhere(scores).tolist()}
    return equations.cky(equations.equalise(weights), len(scores))


def hellinger_distances(attention: Floats) -> Floats:
    """Return each head's distance between each two of its rows."""
    roots = np.sqrt(attention)
    squares: Floats = ((roots[:, :, None] - roots[:, None]) ** 2).sum(axis=-1)
    return np.sqrt(squares / 2)


def distance_tree(distances: Floats) -> list[Span]:
    """Split each span between the two neighbours that are farthest apart. `distances` is n x n."""

    def split(first: int, last: int) -> list[Span]:
        if first == last:
            return []
        gap = max(range(first, last), key=lambda leaf: distances[leaf, leaf + 1])
        return [(first, last), *split(first, gap), *split(gap + 1, last)]

    return split(0, len(distances) - 1)


def chart_scores(attention: Floats) -> Floats:
    """Give each span minus the mean distance between its pairs of rows."""
    distances, scores = hellinger_distances(attention), np.zeros_like(attention)
    for first, last in combinations(range(attention.shape[1]), 2):
        inside, size = slice(first, last + 1), last - first + 1
        scores[:, first, last] = -distances[:, inside, inside].sum(axis=(1, 2)) / (size**2 - size)
    return scores


def vote_scores(attention: Floats) -> Floats:
    """Let each head vote for the spans of its own `distance_tree`. `chart_scores` breaks ties."""
    scores = chart_scores(attention)
    for head, distances in enumerate(hellinger_distances(attention)):
        for first, last in distance_tree(distances):
            scores[head, first, last] += VOTE_WEIGHT
    return scores


def cohesion_scores(attention: Floats) -> Floats:
    """Give each span the share of its attention that stays inside, less the mean for its length."""
    size = attention.shape[1]
    others = attention * (1 - np.eye(size))
    others /= np.maximum(others.sum(axis=-1, keepdims=True), 1e-30)
    scores = np.zeros_like(attention)
    for length in range(2, size + 1):
        firsts = np.arange(size - length + 1)
        blocks = [others[:, a : a + length, a : a + length] for a in firsts]
        shares = np.stack([block.sum(axis=(1, 2)) / length for block in blocks], axis=1)
        scores[:, firsts, firsts + length - 1] = shares - shares.mean(axis=1, keepdims=True)
    return scores


def edge_scores(attention: Floats) -> Floats:
    """Give each two words the attention between them, both ways. This one is for arcs."""
    return attention + attention.transpose(0, 2, 1)


@dataclass(frozen=True)
class Method:
    """A way to build a tree from attention: each head scores the spans, and the scores are summed.

    `span_scores` takes attention of heads x n x n, and returns scores of the same shape, indexed
    `[head, first, last]`. Only the cells with `first < last` are read, and they must be finite. The
    function gets all heads before any are selected, so a head's scores must depend on that head
    alone. Several threads may call it at once.

    `decode` turns the summed n x n scores into the spans of a binary tree. By default, the tree
    whose spans have the greatest sum wins. With a `decode` of your own, head selection runs in
    Python and is far slower; `max_heads` shortens it.
    """

    # A user's callable may have no hash, so a method is hashed by its name alone.
    span_scores: SpanScores = field(hash=False)
    decode: Callable[[Floats], Iterable[Span]] | None = field(default=None, hash=False)
    name: str = "own"


BALUSTERS = Method(baluster_scores, baluster_tree, "balusters")
DISTANCE = Method(hellinger_distances, distance_tree, "distance")
CHART = Method(chart_scores, name="chart")
VOTE = Method(vote_scores, name="vote")
COHESION = Method(cohesion_scores, name="cohesion")
METHODS = {method.name: method for method in (BALUSTERS, DISTANCE, CHART, VOTE, COHESION)}
# The one method for dependency trees.
SPANNING = Method(edge_scores, name="spanning")


def find_method(given: str | Method | SpanScores) -> Method:
    """Return the method for a built-in name, for `module:name`, or for a scoring function."""
    if isinstance(given, Method):
        return given
    if not isinstance(given, str):
        return Method(given, name=plugin_name(given))
    if given in METHODS:
        return METHODS[given]
    found = load_plugin("method", given, METHODS)
    if isinstance(found, Method):
        return replace(found, name=given)
    if not callable(found):
        raise BalustradeError(f"the method {given!r} is no function and no balustrade.Method")
    return Method(found, name=given)


def method_under(protocol: Protocol, given: str | Method | SpanScores | None) -> Method:
    """Return the method that was given, or else the protocol's default one."""
    if not protocol.arcs:
        return BALUSTERS if given is None else find_method(given)
    if given in (None, SPANNING, SPANNING.name):
        return SPANNING
    raise BalustradeError(
        f"the method {find_method(given).name} gives spans, and the protocol {protocol.name} "
        "scores arcs. Leave the method out."
    )
