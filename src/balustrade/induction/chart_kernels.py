"""From weights to the best binary tree, for LANES sets of heads at once.

Each span of a chart has one vector, with a lane for each set. Filling the chart keeps only maxima.
The splits are found afterwards, and only for the spans that some lane's tree has.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from balustrade.support.kernels import FLOAT64_LANES as LANES
from balustrade.support.kernels import above, at_least, inlined, kernel, load, maximum, splat, store

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Cells = NDArray[np.int32]

# What the weights mean: Eq. 3 and 4 apply to them; or a tree is worth the sum of its spans'
# weights; or they belong to the gaps between leaves, and a span splits at its heaviest gap.
BALUSTERS, SPANS, GAPS = range(3)

# Scores this close are tied, so that the order of a sum never changes a tree. Eq. 4's is 1e-12,
# before its division by 4. The other sums can be large, so theirs has a relative part.
BALUSTER_TIE = 4e-12
TIE, RELATIVE_TIE = 1e-10, 1e-13


@inlined
def cell(first: int, last: int, size: int) -> int:
    """Return a span's index in a chart, which lists spans by width and then by first leaf."""
    width = last - first
    return width * size - (width * (width - 1) >> 1) + first


@inlined
def _best_split(chart: Floats, first: int, width: int, size: int) -> Any:
    left, right = first * LANES, cell(first + 1, first + width, size) * LANES
    left_step, right_step = size * LANES, (size - width + 1) * LANES
    best = load(chart, left) + load(chart, right)
    for _ in range(width - 1):
        left, right = left + left_step, right - right_step
        left_step, right_step = left_step - LANES, right_step + LANES
        best = maximum(load(chart, left) + load(chart, right), best)
    return best


@kernel
def _fill(chart: Floats, size: int, mode: int) -> None:
    """Turn each span's weight w into s + w, which is all that a parent needs of it."""
    share, leaf = (0.25, 1.0) if mode == BALUSTERS else (1.0, 0.0)
    for width in range(size):
        row = cell(0, width, size) * LANES
        scale = splat(chart, 1.0)
        if mode == BALUSTERS:  # Eq. 3
            phrases = mass = splat(chart, 0.0)
            for i in range(row, row + (size - width) * LANES, LANES):
                phrases, mass = phrases + above(load(chart, i), 0.0), mass + load(chart, i)
            scale = phrases / maximum(mass, 1e-300)
        for first in range(size - width):
            score = _best_split(chart, first, width, size) * share if width else splat(chart, leaf)
            store(chart, row + first * LANES, score + load(chart, row + first * LANES) * scale)


@inlined
def _split_worth(chart: Floats, first: int, split: int, last: int, size: int, mode: int) -> Any:
    if mode == GAPS:
        return load(chart, split * LANES)
    left, right = cell(first, split, size), cell(split + 1, last, size)
    return load(chart, left * LANES) + load(chart, right * LANES)


@kernel
def parse(chart: Floats, size: int, mode: int, side: int, used: int, members: Cells) -> None:
    """Set each span's `members` to a bit for each of the first `used` lanes whose tree has it.

    Tied splits go to the rightmost for balusters. Otherwise they go to the one nearest the middle,
    and `side`, 0 or 1, chooses between two that are equally near.
    """
    if mode != GAPS:
        _fill(chart, size, mode)
    root = cell(0, size - 1, size)
    members[:root] = 0
    members[root] = (1 << used) - 1
    for width in range(size - 1, 0, -1):
        for first in range(size - width):
            last = first + width
            waiting = np.int64(members[cell(first, last, size)])
            if not waiting:
                continue
            if mode == GAPS:
                best = load(chart, first * LANES)
                for split in range(first + 1, last):
                    best = maximum(load(chart, split * LANES), best)
            else:
                best = _best_split(chart, first, width, size)
            if mode == BALUSTERS:
                enough = best - BALUSTER_TIE
            else:
                enough = best - maximum(best * RELATIVE_TIE, best * -RELATIVE_TIE) - TIE
            for rank in range(width - 1, -1, -1):
                if mode == BALUSTERS:
                    split = first + rank
                else:
                    split = first + rank // 2 if rank % 2 == side else last - 1 - rank // 2
                worth = _split_worth(chart, first, split, last, size, mode)
                taken = at_least(worth, enough) & waiting
                members[np.uint64(cell(first, split, size))] |= taken
                members[np.uint64(cell(split + 1, last, size))] |= taken
                waiting ^= taken
                if not waiting:
                    break


@kernel
def new_chart(size: int) -> tuple[Floats, Cells]:
    """Return a chart that starts on a cache line, and its `members`."""
    count = size * (size + 1) // 2
    buffer = np.empty(count * LANES + 8)
    return buffer[np.int64(-buffer.ctypes.data % 64) // 8 :], np.empty(count, np.int32)


@kernel
def _sum_heads(
    size: int, offsets: Integers, cells: Cells, weights: Floats, heads: Integers
) -> Floats:
    total = np.zeros(size * (size + 1) // 2)
    for head in heads:
        for i in range(offsets[head], offsets[head + 1]):
            span = cells[np.uint64(i)] if len(cells) else i - offsets[head]
            total[np.uint64(span)] += weights[np.uint64(i)]
    return total


@kernel
def best_tree(
    size: int,
    mode: int,
    side: int,
    offsets: Integers,
    cells: Cells,
    weights: Floats,
    heads: Integers,
) -> Integers:
    """Return the size - 1 spans, in sorted order, of the tree that `heads` give."""
    chart, members = new_chart(size)
    for span, weight in enumerate(_sum_heads(size, offsets, cells, weights, heads)):
        store(chart, span * LANES, splat(chart, weight))
    parse(chart, size, mode, side, np.int64(1), members)
    spans, found = np.zeros((size - 1, 2), np.int64), 0
    for first in range(size):
        for last in range(first + 1, size):
            if members[cell(first, last, size)]:
                spans[found, 0], spans[found, 1] = first, last
                found += 1
    return spans


@kernel
def candidate_rewards(
    sizes: Integers,
    mode: int,
    sides: Integers,
    offsets: Integers,
    cells: Cells,
    weights: Floats,
    rewards: Cells,
    chosen: Integers,
    candidates: Integers,
    sign: float,
) -> Cells:
    """Sentences x candidates: the sum of `rewards` over the spans of the best tree.

    That is the tree of the `chosen` heads plus (`sign` 1) or minus (`sign` -1) the candidate.
    The sentences' `cells`, `weights` and `rewards` lie end to end; `offsets` has a row for each.
    """
    result = np.zeros((len(sizes), len(candidates) + LANES), np.int32)
    done = 0
    for sentence, size in enumerate(sizes):
        own = offsets[sentence]
        # Summed afresh in each step. A running sum would leave residue where a head was taken out.
        base = _sum_heads(size, own, cells, weights, chosen)
        chart, members = new_chart(size)
        for start in range(0, len(candidates), LANES):
            used = min(LANES, len(candidates) - start)
            for span in range(len(base)):
                store(chart, span * LANES, splat(chart, base[span]))
            for lane in range(used):
                head = candidates[start + lane]
                for i in range(own[head], own[head + 1]):
                    span = cells[np.uint64(i)] if len(cells) else i - own[head]
                    chart[np.uint64(span * LANES + lane)] += sign * weights[np.uint64(i)]
            parse(chart, size, mode, sides[sentence], used, members)
            earned = result[sentence, start:]
            for span in range(size, len(base)):
                bits, reward = members[span], rewards[done + span]
                if bits and reward:
                    for lane in range(LANES):
                        earned[lane] += (bits >> lane & 1) * reward
        done += len(base)
    return result[:, : len(candidates)]
