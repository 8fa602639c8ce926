"""The paper's Eq. 1 to 5, written to be read. They are the oracle for the compiled kernels."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from balustrade.treebanks.reference import Span

Matrix = NDArray[np.floating]

# Scores this close are tied, so that the order of a sum never changes a tree.
TIE = 1e-12


def harden(attention: Matrix) -> Matrix:
    """Eq. 1: keep each row's maximum. Equal maxima all stay."""
    return np.where(attention == attention.max(axis=1, keepdims=True), attention, 0)


def baluster_weights(hardened_heads: Iterable[Matrix]) -> dict[Span, float]:
    """Eq. 2: each vertical run of kept cells gives the span of its rows its mean weight."""
    weights: dict[Span, float] = defaultdict(float)
    for hardened in hardened_heads:
        for column in hardened.T.tolist():
            for kept, run in groupby(enumerate(column), key=lambda cell: cell[1] > 0):
                if kept:
                    rows, values = zip(*run, strict=True)
                    weights[rows[0], rows[-1]] += fmean(values)
    return dict(weights)


def equalise(weights: dict[Span, float]) -> dict[Span, float]:
    """Eq. 3: scale the weights so that the phrases of each length have a mean of 1."""
    by_length = defaultdict(list)
    for (first, last), weight in weights.items():
        by_length[last - first].append(weight)
    return {(a, b): weight / fmean(by_length[b - a]) for (a, b), weight in weights.items()}


def cky(weights: dict[Span, float], size: int) -> list[Span]:
    """Eq. 4: the spans of the best binary tree. Ties go to the rightmost split."""
    score = {(a, a): 1.0 for a in range(size)}
    tree: dict[Span, list[Span]] = {(a, a): [] for a in range(size)}
    for width in range(1, size):
        for a in range(size - width):
            b = a + width
            means = {
                k: sum(score[part] + weights.get(part, 0.0) for part in [(a, k), (k + 1, b)]) / 4
                for k in range(a, b)
            }
            score[a, b] = max(means.values())
            k = max(k for k, mean in means.items() if mean >= score[a, b] - TIE)
            tree[a, b] = [(a, b), *tree[a, k], *tree[k + 1, b]]
    return sorted(tree[0, size - 1])


def consistent(span: Span, tree: Iterable[Span]) -> bool:
    """Eq. 5: whether the span is apart from, inside or around every span of `tree`."""
    a, b = span
    return all(b < c or d < a or c <= a <= b <= d or a <= c <= d <= b for c, d in tree)


def extract_tree(heads: Iterable[Matrix], size: int) -> list[Span]:
    return cky(equalise(baluster_weights(map(harden, heads))), size)
