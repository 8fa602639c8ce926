"""The compiled parts of a probe: span features, inside-outside, and Chu-Liu-Edmonds.

Charts are ordered as in `induction.chart_kernels`.
"""

import numpy as np
from numpy.typing import NDArray

from balustrade.induction.chart_kernels import Floats, Integers
from balustrade.support.kernels import inlined, kernel


@inlined
def _layout(place: Integers, width: int, size: int) -> tuple[int, int, int, int]:
    """Return how far a span's row and column are from its first word.

    Then return the range of first words whose span has its cell inside the sentence.
    """
    row, column = place[0] * width + place[1], place[2] * width + place[3]
    start = max(0, -min(row, column))
    return row, column, start, size - max(width, max(row, column))


@kernel
def read_ends(values: NDArray[np.float32], places: Integers) -> Floats:
    """From values of n x n x readings, return a chart with the sum of each span's readings.

    A reading looks at one pair of words for each span. `places[reading]` says which: the row's end
    of the span (0 for its first word, 1 for its last), the step from there, and then the same two
    for the column. A span gets that value less the mean over the spans of its length, and 0 if the
    pair lies beyond the sentence. So a reading tells neither a span's length nor its position.
    """
    size = len(values)
    chart, offset = np.zeros(size * (size + 1) // 2), size
    for width in range(1, size):
        for reading in range(len(places)):
            row, column, start, stop = _layout(places[reading], width, size)
            mean = 0.0
            for first in range(start, stop):
                mean += values[first + row, first + column, reading] / (stop - start)
            for first in range(start, stop):
                chart[offset + first] += values[first + row, first + column, reading] - mean
        offset += size - width
    return chart


@kernel
def scatter_to_ends(chart: Floats, size: int, places: Integers) -> NDArray[np.float32]:
    """Do the transpose of `read_ends`, which turns a chart's gradient into that of the values."""
    values, offset = np.zeros((size, size, len(places)), np.float32), size
    for width in range(1, size):
        for reading in range(len(places)):
            row, column, start, stop = _layout(places[reading], width, size)
            mean = 0.0
            for first in range(start, stop):
                mean += chart[offset + first] / (stop - start)
            for first in range(start, stop):
                values[first + row, first + column, reading] += chart[offset + first] - mean
        offset += size - width
    return values


@inlined
def _cell(first: int, last: int, size: int) -> int:
    width = last - first
    return width * size - (width * (width - 1) >> 1) + first


@kernel
def inside_outside(scores: Floats, size: int) -> tuple[float, Floats]:
    """Return the log of the sum over all trees, and each span's probability of being in the tree.

    `scores` is a chart. A span with a score of minus infinity is in no tree.
    """
    inside = scores.copy()
    # For each span, the probability of each of its splits.
    splits, starts = np.empty(size * (size * size - 1) // 6), np.zeros(len(scores), np.int64)
    used = 0
    for width in range(1, size):
        for first in range(size - width):
            last, best = first + width, -np.inf
            span = _cell(first, last, size)
            if scores[span] == -np.inf:
                continue
            starts[span], own = used, splits[used : used + width]
            used += width
            for k in range(width):
                left, right = _cell(first, first + k, size), _cell(first + k + 1, last, size)
                own[k] = inside[left] + inside[right]
                best = max(best, own[k])
            if best == -np.inf:
                inside[span] = best
                continue
            total = 0.0
            for k in range(width):
                own[k] = np.exp(own[k] - best)
                total += own[k]
            for k in range(width):
                own[k] /= total
            inside[span] += best + np.log(total)

    # From the root down, each span hands its probability on to the two sides of each split.
    probabilities = np.zeros(len(scores))
    probabilities[-1] = 1
    for width in range(size - 1, 0, -1):
        for first in range(size - width):
            span = _cell(first, first + width, size)
            if probabilities[span] > 0:
                for k in range(width):
                    share = probabilities[span] * splits[starts[span] + k]
                    probabilities[_cell(first, first + k, size)] += share
                    probabilities[_cell(first + k + 1, first + width, size)] += share
    return inside[-1], probabilities


@kernel
def tree_loss(scores: Floats, allowed: NDArray[np.bool], size: int) -> tuple[float, Floats]:
    """Return minus the log probability of the trees of `allowed` spans, and its gradient."""
    all_trees, expected = inside_outside(scores, size)
    right_trees, observed = inside_outside(np.where(allowed, scores, -np.inf), size)
    return all_trees - right_trees, expected - observed


@kernel
def best_heads(scores: Floats) -> Integers:
    """Return each word's head, counting from 1, or 0 for the root.

    `scores` is dependents x heads, and its diagonal has the roots' scores. Each group of words
    takes its best arc from a word outside, and a cycle of groups becomes a new group. Only the last
    group, which has all words, takes an arc from the root. So the tree has one root.
    """
    size = len(scores)
    root, most = size, 2 * size
    # For each group and head: the best arc's score, less those of the arcs that it would replace.
    gain = np.empty((most, size + 1))
    dependent = np.empty((most, size + 1), np.int64)
    head_of, parent = np.empty(most, np.int64), np.empty(most, np.int64)
    outermost = np.empty(size, np.int64)
    for word in range(size):
        outermost[word], parent[word] = word, -1
        for head in range(size + 1):
            gain[word, head] = scores[word, word if head == root else head]
            dependent[word, head] = word

    group, groups = 0, size
    while group < groups:
        best = root
        for head in range(size):
            if outermost[head] != group and (best == root or gain[group, head] > gain[group, best]):
                best = head
        head_of[group] = best
        if best == root:
            break
        member = outermost[best]
        while member < group:  # later groups have no arc yet
            member = outermost[head_of[member]]
        if member == group:
            parent[groups] = -1
            while parent[member] < 0:
                parent[member] = groups
                own = gain[member, head_of[member]]
                for head in range(size + 1):
                    if member == group or gain[member, head] - own > gain[groups, head]:
                        gain[groups, head] = gain[member, head] - own
                        dependent[groups, head] = dependent[member, head]
                member = outermost[head_of[member]]
            for word in range(size):
                if parent[outermost[word]] == groups:
                    outermost[word] = groups
            groups += 1
        group += 1

    # From the outside in, a group's arc replaces those of the smaller groups that it enters.
    heads = np.empty(size, np.int64)
    for outer in range(groups - 1, -1, -1):
        if head_of[outer] >= 0:
            inner = dependent[outer, head_of[outer]]
            heads[inner] = 0 if head_of[outer] == root else head_of[outer] + 1
            while inner != outer:
                head_of[inner] = -1
                inner = parent[inner]
    return heads
