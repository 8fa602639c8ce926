"""Span weights from the Hellinger distances between a head's rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from balustrade.compiled.cache import kernel
from balustrade.compiled.vectors import FLOAT64_LANES as LANES
from balustrade.compiled.vectors import load, multiply_add, splat, total
from balustrade.induction.kernels.chart import GAPS, Floats, cell, new_chart, parse


@kernel
def hellinger(matrices: NDArray[Any]) -> Floats:
    """Heads x n x n: the distance between each two rows."""
    heads, size, _ = matrices.shape
    stride = -(-size // LANES) * LANES
    roots, distances = np.zeros(size * stride), np.zeros((heads, size, size))
    for head in range(heads):
        for i in range(size):
            for k in range(size):
                roots[i * stride + k] = np.sqrt(max(np.float64(matrices[head, i, k]), 0.0))
        for i in range(size):
            for j in range(i):
                # By differences: 1 minus the rows' product would leave 1e-8 between equal rows.
                squares = splat(roots, 0.0)
                for k in range(0, stride, LANES):
                    difference = load(roots, i * stride + k) - load(roots, j * stride + k)
                    squares = multiply_add(difference, difference, squares)
                distances[head, i, j] = distances[head, j, i] = np.sqrt(total(squares) / 2)
    return distances


@kernel
def inside_means(distances: Floats) -> Floats:
    """Heads x spans: the mean distance between the span's pairs of rows."""
    heads, size, _ = distances.shape
    means = np.zeros((heads, size * (size + 1) // 2))
    for head in range(heads):
        sums = np.zeros(size)  # of the spans that end at `last`, by their first position
        for last in range(1, size):
            added = 0.0
            for first in range(last - 1, -1, -1):
                added += distances[head, last, first]
                sums[first] += added
                pairs = (last - first) * (last - first + 1) // 2
                means[head, cell(first, last, size)] = sums[first] / pairs
    return means


@kernel
def add_votes(weights: Floats, gaps: Floats, side: int, vote: float) -> None:
    """Add `vote` to each head's weights, for the spans of the tree that its own gaps give."""
    heads, size = len(gaps), gaps.shape[1] + 1
    chart, members = new_chart(size)
    chart[:] = 0
    for start in range(0, heads, LANES):
        used = min(LANES, heads - start)
        for lane in range(used):
            for gap in range(size - 1):
                chart[gap * LANES + lane] = gaps[start + lane, gap]
        parse(chart, size, np.int64(GAPS), side, used, members)
        for lane in range(used):
            for span in range(size, len(members)):
                weights[start + lane, span] += vote * (members[span] >> lane & 1)
