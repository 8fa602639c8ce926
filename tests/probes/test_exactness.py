"""The sums over trees, the decoders and the gradients, against trying every tree."""

from itertools import product

import numpy as np
import pytest

from balustrade.induction import methods
from balustrade.induction.chart_kernels import cell
from balustrade.induction.evidence import ArcEvidence
from balustrade.induction.leaf_attention import SentenceAttention
from balustrade.induction.protocols import WORDS
from balustrade.probes.arcs import ArcFeatures, best_arcs
from balustrade.probes.kernels import inside_outside, tree_loss
from balustrade.probes.phrases import ENDS, INSIDE, SpanFeatures
from helpers.examples import all_trees, spans_of
from helpers.planted import in_memory, random_heads


def every_tree(size):
    """Trees x the cells of a chart: whether the tree has the span."""
    trees = [spans_of(tree) for tree in all_trees(0, size - 1)]
    table = np.zeros((len(trees), size * (size + 1) // 2))
    for row, spans in zip(table, trees, strict=True):
        row[[cell(first, last, size) for first, last in spans]] = 1
    return table


def every_dependency_tree(size):
    for heads in product(range(size + 1), repeat=size):
        reached = {0}
        for _ in heads:
            reached |= {word for word, head in enumerate(heads, 1) if head in reached}
        if heads.count(0) == 1 and len(reached) == size + 1:
            yield heads


def between_leaves(logits):
    source = in_memory([["w"] * logits.shape[-1]], [logits[None]])
    return SentenceAttention(source, 0, WORDS.leaves(source.sentence(0))).between_leaves()


@pytest.mark.parametrize("size", range(1, 8))
def test_inside_outside_sums_over_every_tree(size):
    generator, table = np.random.default_rng(size), every_tree(size)
    scores = 3 * generator.normal(size=table.shape[1])
    weights = np.exp(table @ scores)
    total, probabilities = inside_outside(scores, size)
    assert total == pytest.approx(np.log(weights.sum()))
    assert probabilities == pytest.approx(weights @ table / weights.sum())

    allowed = (table[0] + table[len(table) // 2] + table[-1]) > 0
    right = ~table[:, ~allowed].any(axis=1)
    loss, _ = tree_loss(scores, allowed, size)
    assert loss == pytest.approx(-np.log(weights[right].sum() / weights.sum()))


@pytest.mark.parametrize("size", range(1, 8))
def test_the_phrase_decoder_finds_the_tree_with_the_most_expected_spans(size):
    generator, table = np.random.default_rng(size), every_tree(size)
    features = SpanFeatures(between_leaves(generator.normal(size=(2, size, size))))
    weights = 4 * generator.normal(size=(len(features.names), 2)).astype(np.float32)
    chances = np.exp(table @ features.span_scores(weights))
    expected = table @ (chances @ table / chances.sum())
    best = [*all_trees(0, size - 1)][expected.argmax()]
    assert features.tree(weights).tolist() == sorted([a, b] for a, b in spans_of(best) if a < b)


@pytest.mark.parametrize("size", range(1, 6))
def test_the_arc_decoders_find_the_best_tree_with_one_root(size):
    generator, trees = np.random.default_rng(size), np.array([*every_dependency_tree(size)])
    words = np.arange(size)
    columns = np.where(trees == 0, words, trees - 1)
    for _ in range(20):
        scores = generator.normal(size=(size, size)) + 3 * np.eye(size)  # many want to be the root
        assert best_arcs(scores).tolist() == trees[scores[words, columns].sum(1).argmax()].tolist()

        edges = (scores + scores.T) * (1 - np.eye(size))
        found = ArcEvidence(edges[None]).tree()
        totals = edges[words, columns].sum(axis=1)
        assert totals[(trees == found).all(axis=1)] == pytest.approx([totals.max()])


def test_a_spanning_tree_is_rooted_at_its_centroid():
    chain = np.eye(5, k=1) + np.eye(5, k=-1)
    assert ArcEvidence(chain[None]).tree().tolist() == [2, 3, 0, 3, 4]


def test_a_spans_features_are_what_their_names_say():
    attention = between_leaves(np.random.default_rng(0).normal(size=(1, 6, 6)))
    matrix, features = attention.matrices(), SpanFeatures(attention)
    plain = [
        methods.cohesion_scores(matrix)[0],
        methods.cohesion_scores(matrix.mT)[0],
        methods.chart_scores(matrix)[0],
    ]
    for row, column in product(ENDS.values(), repeat=2):
        scores = np.zeros((6, 6))
        for width in range(1, 6):
            cells = {
                a: [a + end * width + step for end, step in (row, column)] for a in range(6 - width)
            }
            values = {
                a: np.sqrt(matrix[0, i, j]) / 2
                for a, (i, j) in cells.items()
                if {i, j} <= {*range(6)}
            }
            for first, value in values.items():
                scores[first, first + width] = value - np.mean([*values.values()])
        plain.append(scores)
    for weights, scores in zip(np.eye(len(plain), dtype=np.float32), plain, strict=True):
        chart = np.concatenate([scores.diagonal(width) for width in range(6)])
        assert features.span_scores(weights[:, None]) == pytest.approx(chart, abs=1e-6)


def test_attention_that_says_nothing_gives_away_no_position():
    flat = between_leaves(np.zeros((1, 7, 7)))
    ends = np.random.default_rng(0).normal(size=(len(SpanFeatures.names), 1)).astype(np.float32)
    ends[: len(INSIDE)] = 0
    assert SpanFeatures(flat).span_scores(ends) == pytest.approx(0, abs=1e-6)
    logs = ArcFeatures(flat).log_probabilities(np.ones((len(ArcFeatures.names), 1), np.float32))
    assert np.ptp(logs[~np.eye(7, dtype=bool)]) == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("kind", [SpanFeatures, ArcFeatures])
def test_the_gradient_is_the_slope_of_the_loss(kind):
    generator = np.random.default_rng(1)
    features = kind(between_leaves(2 * generator.normal(size=(2, 6, 6))))
    target = (
        features.first_guess() if kind is SpanFeatures else np.array(random_heads(generator, 6))
    )
    weights = generator.normal(size=(len(kind.names), 2)).astype(np.float32)
    steps = 0.01 * np.eye(weights.size, dtype=np.float32).reshape(-1, *weights.shape)
    slopes = [
        (features.loss(weights + s, target)[0] - features.loss(weights - s, target)[0]) / 0.02
        for s in steps
    ]
    assert features.loss(weights, target)[1].ravel() == pytest.approx(slopes, abs=2e-3)
