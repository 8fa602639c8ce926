"""Each method's weights, compiled. They must give the trees of `equations` and `methods`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from balustrade.induction.chart_kernels import (
    GAPS,
    TIE,
    Cells,
    Floats,
    Integers,
    cell,
    new_chart,
    parse,
)
from balustrade.support.kernels import FLOAT64_LANES as LANES
from balustrade.support.kernels import (
    at_least,
    kernel,
    lanes,
    largest,
    load,
    lowest_bit,
    maximum,
    multiply_add,
    splat,
    total,
)


@kernel
def merge(matrices: NDArray[np.float32], leaf_of: Integers, size: int) -> Floats:
    """Sum a leaf's columns, average its rows, drop the positions of leaf -1, and renormalise.

    Renormalising does the averaging too. A row that is left empty attends to itself.
    """
    merged = np.zeros((len(matrices), size, size))
    for head in range(len(matrices)):
        for i, row in enumerate(leaf_of):
            if row >= 0:
                for j, column in enumerate(leaf_of):
                    if column >= 0:
                        merged[head, row, column] += matrices[head, i, j]
        for row in range(size):
            mass = merged[head, row].sum()
            if mass <= 0:
                merged[head, row, row] = mass = 1.0
            for column in range(size):
                merged[head, row, column] /= mass
    return merged


@kernel
def harden(values: NDArray[Any], size: int) -> tuple[Cells, Cells, Floats]:
    """Eq. 1, on flat rows of `size` probabilities: each maximum's row, column and value."""
    kept = np.empty(len(values), np.int32), np.empty(len(values), np.int32), np.empty(len(values))
    # Vectors reach past a row's end, so the last rows are read from a padded copy.
    count = len(values) // size
    safe = max(0, count - 1 - lanes(values) // size)
    tail = np.zeros((count - safe) * size + lanes(values), values.dtype)
    for i in range((count - safe) * size):
        tail[i] = values[safe * size + i]
    found = _keep_maxima(values, size, np.int64(0), safe, kept, np.int64(0))
    found = _keep_maxima(tail, size, safe, count - safe, kept, found)
    return kept[0][:found], kept[1][:found], kept[2][:found]


@kernel
def _keep_maxima(
    values: NDArray[Any],
    size: int,
    first_row: int,
    count: int,
    kept: tuple[Cells, Cells, Floats],
    found: int,
) -> int:
    rows, columns, peaks = kept
    step = lanes(values)
    last = (size - 1) // step * step
    # Added to a row's last vector, it puts what belongs to the next row below any probability.
    beyond = np.zeros(step, values.dtype)
    beyond[size - last :] = -2
    for row in range(count):
        start = row * size
        highest = tail = load(values, start + last) + load(beyond, 0)
        for i in range(0, last, step):
            highest = maximum(load(values, start + i), highest)
        peak = largest(highest)
        # 64 columns at a time, so that where the maximum lies costs no mispredicted branch.
        for block in range(0, last + 1, 64):
            bits = at_least(tail, peak) << (last - block) if last < block + 64 else 0
            for i in range(block, min(last, block + 64), step):
                bits |= at_least(load(values, start + i), peak) << (i - block)
            while bits and peak > 0:
                rows[found], columns[found] = first_row + row, block + lowest_bit(bits)
                peaks[found] = peak
                found += 1
                bits &= bits - 1
    return found


@kernel
def balusters(
    rows: Cells, columns: Cells, peaks: Floats, heads: int, size: int
) -> tuple[Integers, Cells, Floats]:
    """Eq. 2, from what `harden` gives. Return a `PackedEvidence`'s offsets, cells and weights."""
    offsets = np.zeros(heads + 1, np.int64)
    cells, weights = np.empty(len(rows), np.int32), np.empty(len(rows))
    # Of each run; and of each column, its latest run and the row that would continue it.
    ends, lengths, sums = np.empty_like(cells), np.zeros_like(cells), np.zeros_like(weights)
    latest, awaited = np.zeros(size, np.int64), np.empty(size, np.int64)
    slots = np.full(size * (size + 1) // 2, -1)
    i = runs = found = 0
    for head in range(heads):
        first_run = runs
        awaited[:] = -1
        while i < len(rows) and rows[i] < (head + 1) * size:
            row, column = rows[i] - head * size, columns[i]
            new = awaited[column] != row
            run = runs if new else latest[column]
            runs += new
            latest[column], awaited[column], ends[run] = run, row + 1, row
            lengths[run] += 1
            sums[run] += peaks[i]
            i += 1
        for run in range(first_run, runs):
            span = cell(ends[run] - lengths[run] + 1, ends[run], size)
            # Equal maxima can give a head the same span twice. With one entry for both, taking the
            # head away leaves exactly 0, and no residue that Eq. 3 would count as a phrase.
            if slots[span] < offsets[head]:
                slots[span], cells[found], weights[found] = found, span, 0.0
                found += 1
            weights[slots[span]] += sums[run] / lengths[run]
        offsets[head + 1] = found
    return offsets, cells[:found], weights[:found]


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
                # By differences: 1 minus the rows' dot product would leave 1e-8 between equal rows.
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


@kernel
def spanning_tree(weights: Floats) -> Integers:
    """Return each word's parent, for symmetric weights of n x n. The first word's is -1.

    This is Prim's algorithm. Of tied edges it takes the one that it met first.
    """
    size = len(weights)
    parents, best = np.zeros(size, np.int64), weights[0].copy()
    joined = np.zeros(size, np.bool_)
    parents[0], joined[0] = -1, True
    for _ in range(size - 1):
        newest = -1
        for word in range(size):
            if not joined[word] and (newest < 0 or best[word] > best[newest] + TIE):
                newest = word
        joined[newest] = True
        for word in range(size):
            if not joined[word] and weights[newest, word] > best[word] + TIE:
                best[word], parents[word] = weights[newest, word], newest
    return parents


@kernel
def rooted_at_centroid(parents: Integers, strengths: Floats) -> Integers:
    """Return the tree's heads as CoNLL has them, rooted at the word that divides it most evenly.

    Of two such words the stronger one is the root, so that neither side is favoured.
    """
    size = len(parents)
    below = np.zeros(size, np.int64)  # the size of each word's subtree
    for word in range(size):
        while word >= 0:
            below[word] += 1
            word = parents[word]
    largest_part = size - below
    for word in range(size):
        if parents[word] >= 0:
            largest_part[parents[word]] = max(largest_part[parents[word]], below[word])
    word = int(np.where(largest_part == largest_part.min(), strengths, -np.inf).argmax())
    # The arcs between the old root and the new one turn round.
    heads, head = parents + 1, 0
    while word >= 0:
        heads[word] = head
        word, head = parents[word], word + 1
    return heads


@kernel
def edges_found(
    base: Floats, weights: Floats, candidates: Integers, sign: float, wanted: NDArray[np.bool]
) -> Integers:
    """For each candidate, count the `wanted` edges in the tree of base + sign * its weights."""
    found = np.zeros(len(candidates), np.int64)
    for place, candidate in enumerate(candidates):
        parents = spanning_tree(base + sign * weights[candidate])
        for word in range(1, len(parents)):
            found[place] += wanted[word, parents[word]]
    return found
