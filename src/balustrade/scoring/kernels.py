"""Compares a binary tree with a reference. Both come as arrays of distinct spans."""

import numpy as np
from numpy.typing import NDArray

from balustrade.support.kernels import inlined, kernel

Spans = NDArray[np.int64]

# A span's reward is 1 if it crosses no reference span, plus this if it is one.
MATCH = 1 << 16


@inlined
def _reward(first: int, last: int, reference: Spans) -> int:
    """Eq. 5: a span is consistent if it is apart from, inside or around each reference span."""
    crosses = matches = False
    for i in range(len(reference)):
        start, end = reference[i, 0], reference[i, 1]
        crosses |= (first < start) & (start <= last) & (last < end)
        crosses |= (start < first) & (first <= end) & (end < last)
        matches |= (first == start) & (last == end)
    return (not crosses) + MATCH * matches


@kernel
def span_rewards(size: int, reference: Spans, with_root: bool) -> NDArray[np.int32]:
    """Return a chart of every span's reward. One-leaf spans never count."""
    rewards, done = np.zeros(size * (size + 1) // 2, np.int32), size
    for width in range(1, size if with_root else size - 1):
        for first in range(size - width):
            rewards[done] = _reward(first, first + width, reference)
            done += 1
    return rewards


@kernel
def branching(spans: Spans, size: int) -> tuple[int, int]:
    """Count the spans that end where a larger one ends, and those that start where one starts."""
    seen = np.zeros((2, size), np.bool_)
    rightward = leftward = 0
    for i in range(len(spans)):
        leftward += seen[0, spans[i, 0]]
        rightward += seen[1, spans[i, 1]]
        seen[0, spans[i, 0]] = seen[1, spans[i, 1]] = True
    return rightward, leftward


@kernel
def compare(
    tree: Spans, reference: Spans, with_root: bool
) -> tuple[int, int, int, int, NDArray[np.bool]]:
    """Count the tree's consistent and matching spans and its `branching`; say which were found.

    A binary tree can take no further span. So a reference span that crosses none of its spans
    is one of them, and the matches give recall under every protocol.
    """
    size, total = len(tree) + 1, 0
    found = np.zeros(len(reference), np.bool_)
    for i in range(len(tree)):
        first, last = tree[i, 0], tree[i, 1]
        if with_root or last - first < size - 1:
            total += _reward(first, last, reference)
        for j in range(len(reference)):
            found[j] |= (reference[j, 0] == first) & (reference[j, 1] == last)
    rightward, leftward = branching(tree, size)
    return total % MATCH, total // MATCH, rightward, leftward, found
