"""Eq. 1 to 4, compiled. Each kernel must agree with `equations` on every tree.

A chart is a flat array of spans, ordered by length and then by first position (see `cell`).
The kernels share a file because numba's cache notices changes only in a kernel's own file.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from balustrade.induction.equations import TIE

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

# Candidate head sets that go through the chart together: enough to fill the vector units, and
# few enough for a typical sentence's chart to stay in cache.
LANES = 32


@njit(cache=True, inline="always")
def cell(first: int, last: int, size: int) -> int:
    width = last - first
    return width * size - width * (width - 1) // 2 + first


@njit(cache=True, nogil=True)
def baluster_weights(heads: NDArray[np.floating]) -> Floats:
    """Eq. 1 and 2: from heads x n x n attention, a chart of weights for each head."""
    count, size, _ = heads.shape
    weights = np.zeros((count, size * (size + 1) // 2))
    start = np.full(size, -1)  # the row where each column's open run began
    total = np.zeros(size)
    for head in range(count):
        for row in range(size + 1):
            peak = heads[head, row].max() if row < size else 0.0
            for column in range(size):
                if peak > 0 and heads[head, row, column] == peak:
                    if start[column] < 0:
                        start[column], total[column] = row, 0.0
                    total[column] += peak
                elif start[column] >= 0:
                    mean = total[column] / (row - start[column])
                    weights[head, cell(start[column], row - 1, size)] += mean
                    start[column] = -1
    return weights


@njit(cache=True, nogil=True)
def best_tree(weights: Floats, size: int) -> Integers:
    """Eq. 3 and 4: from one chart of weights, the size - 1 spans of the best tree."""
    worth = np.empty_like(weights)  # s + w, which is all that a parent needs of a span
    split = np.zeros(len(weights), np.int64)
    for width in range(size):
        row = cell(0, width, size)
        same_length = weights[row : row + size - width]
        phrases = np.count_nonzero(same_length)
        scale = phrases / same_length.sum() if phrases else 0.0
        for a in range(size - width):
            b = a + width
            best = -1.0 if width else 1.0
            for k in range(b - 1, a - 1, -1):
                score = (worth[cell(a, k, size)] + worth[cell(k + 1, b, size)]) * 0.25
                if score > best + TIE:
                    best, split[row + a] = score, k
            worth[row + a] = best + same_length[a] * scale

    spans = np.empty((size - 1, 2), np.int64)
    found = 0
    pending = [(0, size - 1)]
    while pending:
        a, b = pending.pop()
        if a < b:
            spans[found, 0], spans[found, 1] = a, b
            found += 1
            k = split[cell(a, b, size)]
            pending.append((a, k))
            pending.append((k + 1, b))
    return spans


@njit(cache=True, nogil=True)
def candidate_rewards(
    size: int,
    offsets: Integers,
    cells: Integers,
    weights: Floats,
    chosen: Integers,
    candidates: Integers,
    sign: float,
    reward: Floats,
) -> Floats:
    """For each candidate head, the sum of `reward` over the spans of one sentence's best tree.

    The tree is that of the `chosen` heads plus (`sign` 1) or minus (`sign` -1) the candidate.
    Head h gives `weights[i]` to `cells[i]`, for i from `offsets[h]` up to `offsets[h + 1]`.
    """
    # The sum is made afresh in each call, so taking away a span's only head leaves exactly 0.
    # A running sum would leave rounding residue, which Eq. 3 would count as a phrase.
    base = np.zeros(len(reward))
    for head in chosen:
        for i in range(offsets[head], offsets[head + 1]):
            base[cells[i]] += weights[i]

    result = np.empty(len(candidates))
    worth = np.empty((len(reward), LANES))
    earned = np.empty((len(reward), LANES))
    for start in range(0, len(candidates), LANES):
        group = candidates[start : start + LANES]
        for span in range(len(base)):
            worth[span, :] = base[span]
        for lane, head in enumerate(group):
            for i in range(offsets[head], offsets[head + 1]):
                worth[cells[i], lane] += sign * weights[i]
        _parse_lanes(size, worth, earned, reward)
        result[start : start + len(group)] = earned[-1, : len(group)]
    return result


@njit(cache=True, nogil=True)
def _parse_lanes(size: int, worth: Floats, earned: Floats, reward: Floats) -> None:
    """`best_tree` on LANES charts at once. `worth` comes as raw weights and leaves as s + w."""
    phrases, total, scale = np.empty(LANES), np.empty(LANES), np.empty(LANES)
    best, best_earned = np.empty(LANES), np.empty(LANES)
    for width in range(size):
        row = cell(0, width, size)
        phrases[:], total[:] = 0.0, 0.0
        for span in range(row, row + size - width):
            for lane in range(LANES):
                phrases[lane] += worth[span, lane] > 0
                total[lane] += worth[span, lane]
        for lane in range(LANES):
            scale[lane] = phrases[lane] / total[lane] if phrases[lane] else 0.0
        for a in range(size - width):
            b = a + width
            for lane in range(LANES):
                best[lane], best_earned[lane] = -1.0 if width else 1.0, 0.0
            for k in range(b - 1, a - 1, -1):
                # Unsigned indices spare the test for negative ones, which blocks vectorising.
                left, right = np.uint64(cell(a, k, size)), np.uint64(cell(k + 1, b, size))
                for lane in range(LANES):
                    score = (worth[left, lane] + worth[right, lane]) * 0.25
                    below = earned[left, lane] + earned[right, lane]
                    better = score > best[lane] + TIE
                    best[lane] = score if better else best[lane]
                    best_earned[lane] = below if better else best_earned[lane]
            for lane in range(LANES):
                worth[row + a, lane] = best[lane] + worth[row + a, lane] * scale[lane]
                earned[row + a, lane] = best_earned[lane] + reward[row + a]
