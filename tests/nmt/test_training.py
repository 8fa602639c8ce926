from dataclasses import replace

import numpy as np
import pytest
import torch

from balustrade import BalustradeError
from balustrade.nmt.batches import Bitext, epoch_batches
from balustrade.nmt.model import (
    seeded_transformer,
)
from balustrade.nmt.optimisers import orthogonalise
from balustrade.nmt.step import clip_gradients, rate_share
from balustrade.nmt.training import train
from balustrade.nmt.translator import translate
from helpers.reversal import (
    RECIPE,
    SHAPE,
    UNSEEN,
    VOCABULARY,
    ended,
    learn,
    random_ids,
    reversal,
    share_reversed,
)


def test_a_decoder_learns_to_write_its_own_smaller_vocabulary():
    def halved(sentences):
        return [[5 + id_ % 2 for id_ in sentence] for sentence in sentences]

    sources = [sentence for sentence in random_ids(1000, seed=1) if sentence not in UNSEEN]
    data = Bitext(ended(sources), ended(halved(sources)))
    model = seeded_transformer(SHAPE, VOCABULARY, seed=0, target_vocabulary=7)
    train(model, data, data, replace(RECIPE, optimiser="muon", muon_rate=0.01, epochs=7))
    pairs = zip(translate(model, ended(UNSEEN)), halved(UNSEEN), strict=True)
    assert sum(found == wanted for found, wanted in pairs) >= 90


@pytest.mark.parametrize(
    ("clip_by", "norms"), [("model", [12 / 13, 5 / 13, 0]), ("tensor", [1, 5 / 6, 0])]
)
def test_clipping_scales_the_whole_gradient_or_each_tensors(clip_by, norms):
    weights = [torch.zeros(4, requires_grad=True) for _ in range(3)]
    for each, value in zip(weights, [1, 5 / 12, 0], strict=True):
        each.grad = torch.full((4,), float(value))
    clip_gradients(weights, replace(RECIPE, clip_norm=1.0, clip_by=clip_by))
    assert [each.grad.norm().item() for each in weights] == pytest.approx(norms, abs=1e-5)


@pytest.mark.parametrize("shape", [(3, 16, 40), (3, 40, 16)])
def test_muon_brings_singular_values_near_one_and_keeps_their_vectors(shape):
    torch.manual_seed(0)
    matrices = 50 * torch.randn(shape)
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    values = left.mT @ orthogonalise(matrices) @ right.mT
    torch.testing.assert_close(values, torch.eye(16).expand(3, -1, -1), atol=0.35, rtol=0)


@pytest.mark.long
def test_muon_learns_the_task_in_half_the_steps():
    assert share_reversed(learn(optimiser="muon", epochs=5, muon_rate=0.01)[0]) >= 0.95


@pytest.mark.parametrize(("unit", "size"), [("sentences", 8), ("tokens", 40)])
def test_an_epoch_has_each_pair_within_the_limit_once_in_batches_by_length(unit, size):
    data = reversal(random_ids(300, seed=0))
    recipe = replace(RECIPE, batch_unit=unit, batch_size=size, max_length=7)
    batches = epoch_batches(data, recipe, 0)
    assert sorted(np.concatenate(batches)) == np.flatnonzero(data.lengths <= 7).tolist()
    for indices in batches:
        assert np.ptp(data.lengths[indices]) <= 1
        assert (len(indices) if unit == "sentences" else data.source.padded(indices).size) <= size
    assert not np.array_equal(*(np.concatenate(epoch_batches(data, recipe, e)) for e in (0, 1)))


def test_the_rate_rises_and_then_falls_or_stays():
    recipe = replace(RECIPE, learning_rate=1.0, warmup_steps=2)
    assert [rate_share(recipe, s, 6) for s in range(1, 7)] == [0.5, 1, 1, 0.75, 0.5, 0.25]
    assert rate_share(replace(recipe, decay="none"), 6, 6) == 1


def briefly_trained(**changes):
    recipe = replace(RECIPE, epochs=2, **changes)
    model = seeded_transformer(replace(SHAPE, dropout=0.1), VOCABULARY, recipe.seed)
    train(model, reversal(UNSEEN), reversal(UNSEEN[:5]), recipe)
    return torch.nn.utils.parameters_to_vector(model.parameters())


def test_the_seed_decides_the_weights():
    assert torch.equal(briefly_trained(seed=1), briefly_trained(seed=1))
    assert not torch.equal(briefly_trained(seed=1), briefly_trained(seed=2))


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"learning_rate": 1e30}, "diverged"), ({"max_length": 3}, "the shortest has 5 subwords")],
)
def test_training_that_cannot_work_stops_with_the_cause(changes, message):
    with pytest.raises(BalustradeError, match=message):
        briefly_trained(**changes)
