"""The best dependency tree with one root, against every such tree."""

from itertools import product

import numpy as np
import pytest

from balustrade.probes.arcs import best_arcs


def every_tree(size):
    """Each word's head, or 0 for the one root. From every word, the heads lead to 0."""
    heads = np.array([*product(range(size + 1), repeat=size)])
    reached, with_root = heads, np.pad(heads, ((0, 0), (1, 0)))
    for _ in range(size):
        reached = np.take_along_axis(with_root, reached, axis=1)
    return heads[((heads == 0).sum(axis=1) == 1) & ~reached.any(axis=1)]


@pytest.mark.parametrize("size", range(1, 7))
def test_no_tree_is_better_with_ties_or_with_cycles_inside_cycles(size):
    generator, trees, words = np.random.default_rng(size), every_tree(size), np.arange(size)
    assert len(trees) == size ** (size - 1)
    columns = np.where(trees == 0, words, trees - 1)
    for _ in range(30):
        noise = generator.normal(size=(size, size))
        for scores in noise, noise.round(), noise + 4 * (noise + noise.T):
            totals = scores[words, columns].sum(axis=1)
            found = (trees == best_arcs(scores)).all(axis=1)
            assert totals[found] == pytest.approx([totals.max()])
