import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from reversal import (
    RECIPE,
    SHAPE,
    UNSEEN,
    VOCABULARY,
    batch,
    ended,
    learn,
    random_ids,
    reversal,
    share_reversed,
)
from torch.nn import functional

from balustrade import BalustradeError
from balustrade.corpus.subwords import BOS, EOS, PAD
from balustrade.nmt.batches import epoch_batches
from balustrade.nmt.decoding import NEVER_WRITTEN, translate
from balustrade.nmt.loss import output_loss
from balustrade.nmt.model import seeded_transformer, shift_right, sinusoids
from balustrade.nmt.trainer import learning_rate
from balustrade.nmt.training import train


@pytest.fixture
def untrained():
    return seeded_transformer(replace(SHAPE, dropout=0.1), VOCABULARY, seed=0).eval()


@pytest.fixture(scope="module")
def trained():
    return learn()


def test_the_model_learns_to_reverse_unseen_sequences(trained):
    model, curve = trained
    assert share_reversed(model) >= 0.95
    assert curve[-1]["development_loss"] < 0.2 < curve[0]["development_loss"]


def test_the_decoder_cannot_see_the_future(untrained):
    source, target = batch([[5, 6, 7]]), batch([[8, 9, 10, 11, 12]])
    before = untrained(source, target)[0]
    for position in range(5):
        changed = target.clone()
        changed[0, position] = 14
        after = untrained(source, changed)[0]
        # The state that predicts a position must not have seen it; the next one must have.
        assert torch.equal(after[: position + 1], before[: position + 1])
        assert not torch.allclose(after[position + 1], before[position + 1])


def test_padding_changes_no_output(untrained):
    sources, targets = [[5, 6], [7, 8, 9, 10, 11, 12]], [[9], [5, 6, 7, 8]]
    alone = untrained(batch(sources[:1]), batch(targets[:1]))
    torch.testing.assert_close(untrained(batch(sources), batch(targets))[:1, :2], alone)
    attention = untrained.encoder_attention(batch(sources))[:1]
    torch.testing.assert_close(
        attention[..., :3, :3], untrained.encoder_attention(batch(sources[:1]))
    )
    assert not attention[..., 3:].any()


def test_cached_states_equal_those_of_the_whole_target(untrained):
    source, target = batch(UNSEEN[:5]), batch(UNSEEN[5:10])
    state = untrained.start_decoding(source)
    steps = [untrained.decode(ids, state) for ids in shift_right(target).split(1, dim=1)]
    torch.testing.assert_close(torch.cat(steps, dim=1), untrained(source, target))


def plain_greedy(model, sentence):
    """One sentence, running the whole model anew for each subword."""
    output = []
    while len(output) < 2 * (len(sentence) + 1) + 10:
        logits = model.logits(model(batch([sentence]), batch([output])))[0, -1]
        logits[NEVER_WRITTEN] = -math.inf
        if logits.argmax() == EOS:
            break
        output.append(int(logits.argmax()))
    return output


@torch.no_grad()
def test_cached_decoding_in_batches_equals_plain_decoding(trained, untrained):
    for model in trained[0], untrained:
        expected = [plain_greedy(model, sentence) for sentence in UNSEEN[:12]]
        assert translate(model, ended(UNSEEN[:12])) == expected


def test_the_dumped_attention_is_the_one_that_the_encoder_uses(untrained):
    source = batch(UNSEEN[:3])
    mask = (source != PAD)[:, None, None]
    states = untrained.embed(source)
    for layer, weights in zip(
        untrained.encoder, untrained.encoder_attention(source).unbind(1), strict=True
    ):
        _, values = layer.attention.keys_and_values(layer.norm(states))
        mixed = states + layer.attention.output((weights @ values).transpose(1, 2).flatten(2))
        states = layer(states, mask, None)
        torch.testing.assert_close(mixed + layer.feed_forward(mixed), states)


def test_positions_are_sinusoids():
    expected = [math.sin(3), math.cos(3), math.sin(0.03), math.cos(0.03)]
    assert sinusoids(2, 2, 4, torch.device("cpu"))[1].tolist() == pytest.approx(expected)


def test_the_decoder_is_fed_the_shifted_target():
    assert shift_right(torch.tensor([[7, 8, EOS]])).tolist() == [[BOS, 7, 8]]


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_the_fused_loss_and_its_gradients_equal_torchs(smoothing):
    torch.manual_seed(0)
    inputs = [torch.randn(*shape, dtype=torch.float64) for shape in [(30, 20, 8), (5000, 8)]]
    states, table = (tensor.requires_grad_() for tensor in inputs)
    target = torch.randint(0, 9, (30, 20))
    plain = functional.cross_entropy(
        (states @ table.T).mT, target, ignore_index=PAD, reduction="sum", label_smoothing=smoothing
    )
    fused = output_loss(states, table, target, smoothing)
    torch.testing.assert_close(fused, plain)
    torch.testing.assert_close(*(torch.autograd.grad(loss / 3, inputs) for loss in (fused, plain)))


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
    assert [learning_rate(recipe, s, 6) for s in range(1, 7)] == [0.5, 1, 1, 0.75, 0.5, 0.25]
    assert learning_rate(replace(recipe, decay="none"), 6, 6) == 1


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
