"""Masking a head does to a model what changing its weights would."""

import numpy as np
import pytest
import torch

from balustrade import BalustradeError
from balustrade.attention.heads import Head
from balustrade.interventions.families import attention_of, check_cuttable, pretrained_layers
from balustrade.interventions.hooks import translator_layers
from balustrade.models.networks import text_backbone
from balustrade.nmt.cpu import Packed, packed_states
from balustrade.nmt.model import seeded_transformer
from helpers import reversal
from helpers.language_models import CAUSAL, MASKED, MULTIMODAL, TRANSLATORS, language_model
from helpers.recent_models import LAYERS

IDS = torch.tensor([[0, 9, 14, 7, 30, 11, 2], [0, 8, 8, 21, 6, 40, 2]])
FAMILIES = [*MASKED, *CAUSAL, *MULTIMODAL, *TRANSLATORS]
ONE_WAY = [*CAUSAL, *MULTIMODAL, "qwen3_5"]

# The layer that makes the first layer's values, the number of equal parts in its output, and the
# part that is the second head's values.
VALUES = {
    "bert": ("encoder.layer.0.attention.self.value", 2, 1),
    "roberta": ("encoder.layer.0.attention.self.value", 2, 1),
    "xlm-roberta": ("encoder.layer.0.attention.self.value", 2, 1),
    "distilbert": ("transformer.layer.0.attention.v_lin", 2, 1),
    "modernbert": ("layers.0.attn.Wqkv", 6, 5),
    "gpt2": ("h.0.attn.c_attn", 6, 5),
    "gpt_neox": ("layers.0.attention.query_key_value", 6, 5),
    "llama": ("layers.0.self_attn.v_proj", 2, 1),
    "bloom": ("h.0.self_attention.query_key_value", 6, 5),
    "t5": ("block.0.layer.0.SelfAttention.v", 2, 1),
    "marian": ("layers.0.self_attn.v_proj", 2, 1),
    "bart": ("layers.0.self_attn.v_proj", 2, 1),
}


def load(family):
    """Return what reads the sentence, its layers, and a function that gives the model's logits."""
    model, _ = language_model(family)
    reader = text_backbone(model)
    layers = pretrained_layers(reader, family, family in ONE_WAY)
    decoded = {"decoder_input_ids": IDS} if family in TRANSLATORS else {}
    return reader, layers, lambda: model(input_ids=IDS, **decoded).logits


@pytest.mark.parametrize("family", VALUES)
def test_masking_a_head_equals_zeroing_its_values_and_masking_none_changes_nothing(family):
    reader, layers, logits = load(family)
    intact = logits()
    for mask in "zero", "uniform":
        with layers.masked([], mask):
            assert torch.equal(logits(), intact)
    with layers.masked([Head(1, 2)], "zero"):
        masked = logits()
    assert torch.equal(logits(), intact)
    assert not torch.allclose(masked, intact, atol=1e-3)
    name, parts, part = VALUES[family]
    for weights in reader.get_submodule(name).parameters():
        weights.chunk(parts, dim=-1 if family == "gpt2" else 0)[part].zero_()
    torch.testing.assert_close(logits(), masked)


@pytest.mark.parametrize("family", VALUES)
def test_a_uniform_head_attends_alike_to_all_that_it_may_see(family):
    reader, layers, logits = load(family)
    intact, before = logits(), torch.stack(attention_of(reader, IDS))
    with layers.masked([Head(2, 1)], "uniform"):
        masked, after = logits(), torch.stack(attention_of(reader, IDS))
    visible = torch.ones(7, 7).tril() if family in ONE_WAY else torch.ones(7, 7)
    if family == "modernbert":
        visible = visible.tril(2).triu(-2)
    before[1, :, 0] = visible / visible.sum(dim=1, keepdim=True)
    torch.testing.assert_close(after, before)
    assert not torch.allclose(masked, intact, atol=1e-4)
    assert torch.equal(logits(), intact)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_cut_pair_has_no_attention_in_any_head_and_cutting_nothing_changes_nothing(family):
    reader, layers, logits = load(family)
    check_cuttable(reader, family, layers)
    intact, before = logits(), torch.stack(attention_of(reader, IDS))
    cells = torch.zeros(2, 7, 7, dtype=torch.bool)
    with layers.cut(cells):
        assert torch.equal(logits(), intact)
    cells[0, 4, 2] = cells[0, 2, 4] = cells[1, 5, 3] = True
    with layers.cut(cells):
        cut, after = logits(), torch.stack(attention_of(reader, IDS))
    assert torch.equal(after > 0, (before > 0) & ~cells[:, None])
    assert before[:, 0, :, 4, 2].all()
    rest = before[0] * ~cells[:, None]
    torch.testing.assert_close(after[0], rest / rest.sum(dim=-1, keepdim=True))
    assert not torch.equal(cut, intact)
    assert torch.equal(logits(), intact)


def test_a_failure_inside_the_attention_leaves_no_trace():
    reader, layers, logits = load("bert")
    intact = logits()
    failing = reader.get_submodule("encoder.layer.0.attention.self.value")
    with (
        pytest.raises(ZeroDivisionError),
        layers.masked([Head(1, 1)], "uniform"),
        failing.register_forward_hook(lambda *_: 1 / 0),
    ):
        logits()
    assert torch.equal(logits(), intact)


def test_attention_without_a_softmax_to_replace_is_refused():
    reader, layers, logits = load("bert")
    reader.set_attn_implementation("sdpa")
    with (
        pytest.raises(BalustradeError, match="cannot be made uniform"),
        layers.masked([Head(1, 1)], "uniform"),
    ):
        logits()
    with pytest.raises(BalustradeError, match="cannot be cut"):
        check_cuttable(reader, "bert", layers)


@pytest.mark.parametrize(("family", "numbers"), [("lfm2", (2,)), *LAYERS.items()])
def test_heads_are_masked_under_their_true_layer_numbers(family, numbers):
    reader, layers, logits = load(family)
    assert layers.heads == [Head(number, head) for number in numbers for head in (1, 2)]
    intact, last = logits(), Head(numbers[-1], 2)
    with layers.masked([last], "uniform"):
        assert attention_of(reader, IDS)[-1][0, 1, -1].tolist() == pytest.approx([1 / 7] * 7)
    with layers.masked([last], "zero"):
        masked = logits()
    attention = getattr(reader, "model", reader).layers[last.layer - 1].self_attn
    (attention.out_proj if family == "lfm2" else attention.o_proj).weight.chunk(2, 1)[1].zero_()
    torch.testing.assert_close(logits(), masked)
    assert not torch.allclose(masked, intact, atol=1e-3)


def padded_logits(model, source, target):
    return model.logits(model(source, target))


def packed_logits(model, source, target):
    return model.logits(packed_states(model, Packed.of(source.numpy()), Packed.of(target.numpy())))


@pytest.mark.parametrize("path", [padded_logits, packed_logits])
@pytest.mark.parametrize("mask", ["zero", "uniform"])
@torch.no_grad()
def test_a_translators_head_is_masked_on_both_training_paths(path, mask):
    model = seeded_transformer(reversal.SHAPE, reversal.VOCABULARY, seed=0).eval()
    layers, sentences = translator_layers(model), reversal.UNSEEN[:5]
    source, target = reversal.batch(sentences), reversal.batch([each[::-1] for each in sentences])
    intact = path(model, source, target)
    with layers.masked([], mask):
        assert torch.equal(path(model, source, target), intact)
    with layers.masked([Head(2, 3)], mask):
        masked, attention = path(model, source, target), model.encoder_attention(source)
    assert torch.equal(path(model, source, target), intact)
    assert not torch.allclose(masked, intact, atol=1e-3)
    if mask == "uniform":
        for own, sentence in zip(attention[:, 1, 2], sentences, strict=True):
            np.testing.assert_allclose(own[:, : len(sentence) + 1], 1 / (len(sentence) + 1), 1e-6)
    # Four heads' keys come first, and then their values. Equal keys give uniform attention.
    model.encoder[1].attention.key_value.weight.chunk(8)[2 if mask == "uniform" else 6].zero_()
    torch.testing.assert_close(path(model, source, target), masked)
