"""Controls keep the model's mask, and a method that cannot see the attention says so."""

from collections import defaultdict

import numpy as np
import pytest

import balustrade
from balustrade.attention.source import Sentence
from balustrade.induction.controls import CONTROLS, RealAttention
from balustrade.induction.methods import COHESION
from balustrade.induction.parser import Parser
from balustrade.induction.protocols import STANDARD
from helpers.planted import in_memory, planted

STEPS = np.arange(6) - np.arange(6)[:, None]


@pytest.mark.parametrize("control", ["random", "uniform"])
def test_each_layer_keeps_its_mask_and_a_lone_zero_is_none(control):
    masks = np.stack([STEPS <= 0, abs(STEPS) <= 2, STEPS < 9])[:, None]
    attention = masks.astype(np.float32)
    attention[2, 0, 3, 1] = 0
    found = CONTROLS[control].make(RealAttention(attention, Sentence(["w"], [], []), None, 0))
    assert np.array_equal(found > 0, masks)
    assert found.sum(axis=-1) == pytest.approx(1)
    assert (np.ptp(found[2]) == 0) == (control == "uniform")


def test_distance_alone_is_each_heads_mean_at_each_signed_distance():
    attention, _ = planted(6)
    seen = defaultdict(list)
    for own in map(attention.stored, range(6)):
        for row, column in np.ndindex(own.shape[2:]):
            seen[column - row].append(own[..., row, column])
    own = attention.stored(2)
    expected = np.empty_like(own)
    for row, column in np.ndindex(own.shape[2:]):
        expected[..., row, column] = np.mean(seen[column - row], axis=0)
    found = CONTROLS["distance"].make(RealAttention(own, attention.sentence(2), attention, 0))
    np.testing.assert_allclose(found, expected / expected.sum(-1, keepdims=True), atol=1e-6)


def test_a_hardened_dump_has_no_distance_alone(tmp_path):
    attention, trees = planted(3)
    attention.save(tmp_path / "small.h5", hardened=True)
    with pytest.raises(balustrade.BalustradeError, match="is hardened"):
        balustrade.evaluate(tmp_path / "small.h5", trees, control="distance")


def causal(count):
    attention, trees = planted(count)
    logits = [np.log(attention.stored(index)) for index in range(count)]
    masked = [np.where(np.tri(each.shape[-1]) > 0, each, -np.inf) for each in logits]
    return in_memory([tree.words for tree in trees], masked), trees


def test_cohesion_gives_a_causal_model_the_trees_of_uniform_attention():
    source = causal(10)[0]
    own, uniform = (Parser(COHESION, STANDARD, control=each) for each in (None, "uniform"))
    assert "causal" in own.why_degenerate(source)
    assert [*own.parse(source)] == [*uniform.parse(source)]


def test_cohesion_is_blind_under_the_papers_protocol_and_not_over_words(caplog):
    assert balustrade.evaluate(*planted(30), method="cohesion", protocol="words").blind is None
    assert caplog.text == ""
    next(balustrade.extract(planted(5)[0], method="cohesion"))
    assert "under the protocol paper" in caplog.text


def test_any_method_whose_trees_all_lean_one_way_says_so():
    def to_the_end(attention):
        return np.ones_like(attention) * (np.arange(attention.shape[-1]) == attention.shape[-1] - 1)

    scores = balustrade.evaluate(*planted(60), method=to_the_end, protocol="standard")
    assert scores.blind.endswith("nearly all its trees branch right.")
