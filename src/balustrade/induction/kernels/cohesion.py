"""Span weights from how much of a span's attention stays inside it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from balustrade.compiled.cache import kernel
from balustrade.induction.kernels.chart import Floats, cell


@kernel
def cohesion(matrices: NDArray[Any]) -> Floats:
    """Heads x spans: the share that stays inside, less its mean over the spans of that length.

    What a leaf pays to itself is left out, since it says nothing about phrases. Without the mean,
    longer spans would always win.
    """
    heads, size, _ = matrices.shape
    weights = np.zeros((heads, size * (size + 1) // 2))
    scale, sums = np.empty(size), np.empty(size)
    for head in range(heads):
        matrix = matrices[head]
        for row in range(size):
            others = 0.0
            for column in range(size):
                others += matrix[row, column] if column != row else 0.0
            scale[row] = 1 / others if others > 1e-30 else 0.0
        sums[:] = 0  # of the spans that end at `last`, by their first position
        for last in range(1, size):
            added = 0.0
            for first in range(last - 1, -1, -1):
                added += matrix[last, first] * scale[last] + matrix[first, last] * scale[first]
                sums[first] += added
                weights[head, cell(first, last, size)] = sums[first] / (last - first + 1)
        for width in range(1, size):
            start, total = cell(0, width, size), 0.0
            for span in range(start, start + size - width):
                total += weights[head, span]
            for span in range(start, start + size - width):
                weights[head, span] -= total / (size - width)
    return weights
