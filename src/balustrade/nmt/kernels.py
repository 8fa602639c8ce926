"""The compiled parts of training on a CPU: dropout, cross-entropy and attention.

The attention runs over sentences that lie end to end, without padding. A small head is narrower
than a SIMD vector. So a vector holds the same element of eight heads, and no sum or maximum runs
across its lanes. In the scratch arrays, every element is such a vector.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from balustrade.support.kernels import FLOAT32_LANES as LANES
from balustrade.support.kernels import (
    exp,
    kernel,
    largest,
    load,
    maximum,
    multiply_add,
    splat,
    store,
    total,
)

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
# A flat array, and the distances in vectors between its rows and between its columns.
Strided = tuple[Floats, int, int]
# `_matmul` works on blocks of this many rows and columns, and may write past the last ones.
BLOCK = 4


@kernel
def fill_dropout(factors: NDArray[np.float32], rate: float, seed: int) -> None:
    """Fill with 0 at the given rate, and otherwise 1 / (1 - rate). `seed` has 62 random bits."""
    u32 = np.uint32
    low, high, threshold = u32(seed), u32(seed >> 31), u32(rate * 2.0**32)
    kept, dropped = np.float32(1 / (1 - rate)), np.float32(0)
    for i in range(len(factors)):
        x = u32(u32(u32(i) ^ low) * u32(0x9E3779B1))
        x = u32(u32(u32(x ^ (x >> u32(16))) + high) * u32(0x85EBCA6B))
        x = u32(u32(x ^ (x >> u32(13))) * u32(0xC2B2AE35))
        factors[i] = kept if x >= threshold else dropped


@kernel
def cross_entropy(
    logits: NDArray[Any], words: int, gold: NDArray[np.int64], ignored: int, smoothing: float
) -> float:
    """Return the label-smoothed loss, summed over rows. Its gradient takes the place of `logits`.

    The first `words` columns are real. They are filled up to a multiple of LANES.
    """
    columns = logits.shape[1]
    last = columns - LANES
    row = np.empty(columns, np.float32)
    real = np.zeros(LANES, np.float32)
    real[: words - last] = 1
    loss = 0.0
    for index in range(len(gold)):
        values = logits[index]
        if gold[index] == ignored:
            values[:] = 0
            continue
        tail = load(values, last) * load(real, 0)
        summed, peaks = tail, tail + (load(real, 0) - 1.0) * 1e30
        store(row, last, peaks)
        for i in range(0, last, LANES):
            vector = load(values, i)
            store(row, i, vector)
            summed, peaks = summed + vector, maximum(vector, peaks)
        peak, right = largest(peaks), row[gold[index]]
        masses = splat(row, 0.0)
        for i in range(0, columns, LANES):
            power = exp(load(row, i) - peak)
            store(row, i, power)
            masses = masses + power
        mass = total(masses)
        loss += peak + np.log(mass) - (1 - smoothing) * right - smoothing * total(summed) / words
        row[gold[index]] -= (1 - smoothing) * mass
        for i in range(0, columns, LANES):
            store(values, i, load(row, i) * (1 / mass) - smoothing / words)
    return loss


def weight_count(query_starts: Integers, key_starts: Integers, heads: int) -> int:
    """Return the size of the array in which `attend` keeps the attention."""
    return int(np.diff(query_starts) @ np.diff(key_starts)) * -(-heads // LANES) * LANES


@kernel
def _matmul(
    out: Floats, stride: int, a: Strided, b: Strided, rows: int, inner: int, columns: int
) -> None:
    """out = a @ b, in every lane."""
    left, left_row, left_step = a[0], a[1] * LANES, a[2] * LANES
    right, right_step, right_column = b[0], b[1] * LANES, b[2] * LANES
    for row in range(0, rows, 2):
        for column in range(0, columns, BLOCK):
            s0 = s1 = s2 = s3 = t0 = t1 = t2 = t3 = splat(out, 0.0)
            i, j = row * left_row, column * right_column
            for _ in range(inner):
                x, y = load(left, i), load(left, i + left_row)
                z = load(right, j)
                s0, t0 = multiply_add(x, z, s0), multiply_add(y, z, t0)
                z = load(right, j + right_column)
                s1, t1 = multiply_add(x, z, s1), multiply_add(y, z, t1)
                z = load(right, j + 2 * right_column)
                s2, t2 = multiply_add(x, z, s2), multiply_add(y, z, t2)
                z = load(right, j + 3 * right_column)
                s3, t3 = multiply_add(x, z, s3), multiply_add(y, z, t3)
                i, j = i + left_step, j + right_step
            for at, sums in ((row, (s0, s1, s2, s3)), (row + 1, (t0, t1, t2, t3))):
                place = (at * stride + column) * LANES
                store(out, place, sums[0])
                store(out, place + LANES, sums[1])
                store(out, place + 2 * LANES, sums[2])
                store(out, place + 3 * LANES, sums[3])


@kernel
def _gather(
    scratch: Floats, stride: int, states: Floats, start: int, heads: int, size: int
) -> None:
    """Copy `heads` heads of `size` elements, from column `start` on, into one lane each."""
    for row in range(len(states)):
        for lane in range(heads):
            source, target = start + lane * size, row * stride * LANES + lane
            for i in range(size):
                # Unsigned indices spare the test for negative ones.
                scratch[np.uint64(target + i * LANES)] = states[row, np.uint64(source + i)]


@kernel
def _scatter(
    scratch: Floats, stride: int, states: Floats, start: int, heads: int, size: int
) -> None:
    """Copy the lanes back into the heads' columns, which reverses `_gather`."""
    for row in range(len(states)):
        for lane in range(heads):
            target, source = start + lane * size, row * stride * LANES + lane
            for i in range(size):
                states[row, np.uint64(target + i)] = scratch[np.uint64(source + i * LANES)]


@kernel
def _scratch(query_starts: Integers, key_starts: Integers, columns: int, count: int) -> Floats:
    """Allocate `count` matrices with a row for each position of the longest sentence."""
    longest = 0
    for i in range(len(query_starts) - 1):
        longest = max(longest, query_starts[i + 1] - query_starts[i])
        longest = max(longest, key_starts[i + 1] - key_starts[i])
    return np.zeros((count, (longest + BLOCK) * ((columns or longest) + BLOCK) * LANES), np.float32)


@kernel
def attend(
    queries: Floats,
    keys_values: Floats,
    query_starts: Integers,
    key_starts: Integers,
    heads: int,
    causal: bool,
    keep: Floats,
    weights: Floats,
    mixed: Floats,
) -> None:
    """Fill `weights` with the attention, and `mixed` with the values that it mixes.

    `keep` is empty, or has dropout's factor for each of `weights`.
    """
    width = queries.shape[1]
    size = width // heads
    wide, scale = -(-size // BLOCK) * BLOCK, size**-0.5
    states = _scratch(query_starts, key_starts, size, 3)
    q, k, out = states[0], states[1], states[2]
    p = _scratch(query_starts, key_starts, np.int64(0), 1)[0]
    one, done = np.int64(1), 0
    for sentence in range(len(query_starts) - 1):
        first, end = query_starts[sentence], query_starts[sentence + 1]
        memory = keys_values[key_starts[sentence] : key_starts[sentence + 1]]
        rows, keys = end - first, len(memory)
        long = -(-keys // BLOCK) * BLOCK
        for head in range(0, heads, LANES):
            start, used = head * size, min(LANES, heads - head)
            _gather(q, wide, queries[first:end], start, used, size)
            _gather(k, wide, memory, start, used, size)
            _matmul(p, long, (q, wide, one), (k, one, wide), rows, size, keys)
            for row in range(rows):
                at, seen = row * long * LANES, (row + 1 if causal else keys) * LANES
                peak = load(p, at)
                for i in range(at, at + seen, LANES):
                    peak = maximum(load(p, i), peak)
                mass = splat(p, 0.0)
                for i in range(at, at + seen, LANES):
                    power = exp((load(p, i) - peak) * scale)
                    store(p, i, power)
                    mass = mass + power
                share = splat(p, 1.0) / mass
                for i in range(0, keys * LANES, LANES):
                    weight = load(p, at + i) * share if i < seen else splat(p, 0.0)
                    store(weights, done + i, weight)
                    store(p, at + i, weight * load(keep, done + i) if len(keep) else weight)
                done += keys * LANES
            _gather(k, wide, memory, width + start, used, size)
            _matmul(out, wide, (p, long, one), (k, wide, one), rows, keys, size)
            _scatter(out, wide, mixed[first:end], start, used, size)


@kernel
def attend_backward(
    queries: Floats,
    keys_values: Floats,
    query_starts: Integers,
    key_starts: Integers,
    heads: int,
    keep: Floats,
    weights: Floats,
    mixed_gradient: Floats,
    query_gradient: Floats,
    key_value_gradient: Floats,
) -> None:
    """Fill the last two arrays with the gradients of `attend`'s first two."""
    width = queries.shape[1]
    size = width // heads
    wide, scale = -(-size // BLOCK) * BLOCK, size**-0.5
    states = _scratch(query_starts, key_starts, size, 3)
    g, x, out = states[0], states[1], states[2]
    squares = _scratch(query_starts, key_starts, np.int64(0), 2)
    p, d = squares[0], squares[1]
    one, done = np.int64(1), 0
    for sentence in range(len(query_starts) - 1):
        first, end = query_starts[sentence], query_starts[sentence + 1]
        memory = keys_values[key_starts[sentence] : key_starts[sentence + 1]]
        memory_gradient = key_value_gradient[key_starts[sentence] : key_starts[sentence + 1]]
        rows, keys = end - first, len(memory)
        long = -(-keys // BLOCK) * BLOCK
        for head in range(0, heads, LANES):
            start, used = head * size, min(LANES, heads - head)
            _gather(g, wide, mixed_gradient[first:end], start, used, size)
            _gather(x, wide, memory, width + start, used, size)
            _matmul(d, long, (g, wide, one), (x, one, wide), rows, size, keys)
            for row in range(rows):
                at = row * long * LANES
                mean = splat(d, 0.0)
                for i in range(0, keys * LANES, LANES):
                    weight = load(weights, done + i)
                    kept = weight * load(keep, done + i) if len(keep) else weight
                    store(p, at + i, kept)
                    mean = multiply_add(kept, load(d, at + i), mean)
                for i in range(0, keys * LANES, LANES):
                    own = load(p, at + i) * load(d, at + i)
                    store(d, at + i, (own - load(weights, done + i) * mean) * scale)
                done += keys * LANES
            _matmul(out, wide, (p, one, long), (g, wide, one), keys, rows, size)
            _scatter(out, wide, memory_gradient, width + start, used, size)
            _gather(x, wide, memory, start, used, size)
            _matmul(out, wide, (d, long, one), (x, wide, one), rows, keys, size)
            _scatter(out, wide, query_gradient[first:end], start, used, size)
            _gather(x, wide, queries[first:end], start, used, size)
            _matmul(out, wide, (d, one, long), (x, wide, one), keys, rows, size)
            _scatter(out, wide, memory_gradient, start, used, size)
