"""The extractors that are not the paper's, against their definitions."""

from collections import Counter
from dataclasses import replace
from itertools import combinations
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from balustrade import select
from balustrade.induction.methods import METHODS as BUILT_IN
from helpers.examples import KINDS, all_trees, random_attention, spans_of, subword_study, trees_of

METHODS = ["distance", "chart", "vote", "cohesion"]


def hellinger(heads):
    roots = np.sqrt(heads.astype(np.float64))
    return np.sqrt(((roots[:, :, None] - roots[:, None]) ** 2).sum(-1) / 2).mean(axis=0)


def by_distance(distances, first, last):
    if first == last:
        return []
    k = max(range(first, last), key=lambda k: distances[k, k + 1])
    return [(first, last), *by_distance(distances, first, k), *by_distance(distances, k + 1, last)]


def by_definition(method, heads):
    size, distances = heads.shape[-1], hellinger(heads)
    if method == "distance":
        return sorted(by_distance(distances, 0, size - 1))
    votes = Counter(s for head in heads for s in by_distance(hellinger(head[None]), 0, size - 1))
    others = heads.astype(np.float64) * (1 - np.eye(size))
    others /= np.maximum(others.sum(-1, keepdims=True), 1e-300)

    def inside(first, width):
        part = slice(first, first + width + 1)
        return others[:, part, part].sum() / (width + 1)

    weights = {}
    for a, b in combinations(range(size), 2):
        cost = fmean(distances[pair] for pair in combinations(range(a, b + 1), 2))
        cohesion = inside(a, b - a) - fmean(inside(k, b - a) for k in range(size - b + a))
        weights[a, b] = {"chart": -cost, "vote": 100 * votes[a, b] - cost, "cohesion": cohesion}[
            method
        ]
    trees = (
        sorted(span for span in spans_of(tree) if span in weights)
        for tree in all_trees(0, size - 1)
    )
    return max(trees, key=lambda spans: sum(map(weights.get, spans)))


@pytest.mark.parametrize("method", METHODS)
@given(st.integers(0, 2**32 - 1), st.sampled_from([1, 2, 5, 20]), st.integers(1, 7))
def test_each_equals_trying_every_tree(method, seed, heads, size):
    attention = random_attention(np.random.default_rng(seed), heads, size, "soft")
    assert trees_of(attention, method=method) == [by_definition(method, attention)]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("heads", [1, 2, 8, 96])
@pytest.mark.parametrize("kind", KINDS)
def test_mirrored_matrices_give_the_mirrored_tree(method, heads, kind):
    generator = np.random.default_rng(heads)
    sentences = [random_attention(generator, heads, size, kind) for size in range(3, 33)]
    # Matrices that are their own mirror image cannot choose a side.
    sentences = [each for each in sentences if (each != each[:, ::-1, ::-1]).any()]
    mirrored = trees_of(*(each[:, ::-1, ::-1] for each in sentences), method=method)
    flipped_back = [sorted((len(tree) - b, len(tree) - a) for a, b in tree) for tree in mirrored]
    assert flipped_back == trees_of(*sentences, method=method)


@pytest.mark.parametrize("method", METHODS)
def test_a_tie_goes_to_the_split_nearest_the_middle(method):
    assert trees_of(np.full((1, 4, 4), 0.25), method=method) == [[(0, 1), (0, 3), (2, 3)]]


@pytest.mark.parametrize("method", BUILT_IN.values(), ids=BUILT_IN)
@pytest.mark.parametrize(("protocol", "direction"), [("paper", "remove"), ("standard", "add")])
def test_each_kernel_searches_as_its_plain_definition_does(tmp_path, method, protocol, direction):
    files = subword_study(tmp_path, 1, 4, 10, words=(4, 9))
    plain = replace(method, name="plain")  # no kernel is known for this one
    fused, slow = (
        select(*files, method=each, protocol=protocol, direction=direction, threads=1)
        for each in (method, plain)
    )
    assert fused.curve == slow.curve
