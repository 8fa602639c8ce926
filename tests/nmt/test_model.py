import math
from dataclasses import replace

import pytest
import torch

from balustrade.corpus.subwords import BOS, EOS
from balustrade.nmt.model import (
    PaddedAttention,
    real_keys,
    seeded_transformer,
    shift_right,
    sinusoids,
)
from balustrade.nmt.translator import NEVER_WRITTEN, translate
from helpers.reversal import (
    SHAPE,
    UNSEEN,
    VOCABULARY,
    batch,
    ended,
    learn,
    share_reversed,
)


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
    states = untrained.embed(source)
    for layer, weights in zip(
        untrained.encoder, untrained.encoder_attention(source).unbind(1), strict=True
    ):
        values = layer.attention.key_value(layer.norm(states)).chunk(2, dim=-1)[1]
        values = values.unflatten(-1, (SHAPE.heads, -1)).transpose(1, 2)
        mixed = states + layer.attention.output((weights @ values).transpose(1, 2).flatten(2))
        states = layer(states, PaddedAttention(real_keys(source)))
        torch.testing.assert_close(mixed + layer.feed_forward(mixed), states)


AUTHORS = replace(SHAPE, initial_weights="neural-monkey", attention_biases=False)


def test_the_authors_initial_weights_are_small_embeddings_and_xavier_matrices():
    model = seeded_transformer(replace(AUTHORS, width=128), 500, seed=0)
    attention, hidden = model.encoder[0].attention, model.encoder[0].feed_forward[1]
    assert model.embedding.weight.std().item() == pytest.approx(0.001, rel=0.02)
    for layer, fans in (attention.query, 256), (attention.key_value, 256), (hidden, 128 + 64):
        assert layer.weight.abs().max().item() == pytest.approx((6 / fans) ** 0.5, rel=0.01)
    assert not hidden.bias.any()
    assert not [name for name, _ in attention.named_parameters() if "bias" in name]


@pytest.mark.parametrize("shape", [SHAPE, AUTHORS])
def test_the_encoder_starts_the_same_whatever_the_decoders_vocabulary(shape):
    shared, own = (seeded_transformer(shape, VOCABULARY, 0, size) for size in (None, 9))
    source = batch(UNSEEN[:3])
    assert torch.equal(shared.encoder_attention(source), own.encoder_attention(source))


def test_positions_are_sinusoids():
    expected = [math.sin(3), math.cos(3), math.sin(0.03), math.cos(0.03)]
    assert sinusoids(torch.tensor([3]), 4)[0].tolist() == pytest.approx(expected)


def test_the_decoder_is_fed_the_shifted_target():
    assert shift_right(torch.tensor([[7, 8, EOS]])).tolist() == [[BOS, 7, 8]]


def test_an_empty_or_overlong_sentence_gets_an_empty_translation(trained, caplog):
    translations = translate(trained[0], ended([[], [5] * 300, UNSEEN[0]]))
    assert translations == [[], [], UNSEEN[0][::-1]]
    assert "1 sentences are over 256 subwords" in caplog.text
