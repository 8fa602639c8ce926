"""Networks that are hybrid, incomplete, causal or unreadable."""

import json
import shutil
from pathlib import PureWindowsPath

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers as hf

from balustrade import BalustradeError, attend, extract
from balustrade.attention.settings import ModelSettings
from balustrade.models.loading import open_network
from helpers import tiny_models
from helpers.language_models import language_model
from helpers.tiny_models import POSITIONS, SIZES, save_random

SENTENCE = "the old farmer sees the baker ."
DECODER = SIZES | POSITIONS | {"vocab_size": 340, "num_key_value_heads": 2}


@pytest.fixture(scope="module")
def gpt2(tmp_path_factory):
    """A causal model, whose tokeniser adds nothing to a sentence."""
    return tiny_models.build("gpt2", tmp_path_factory.mktemp("networks") / "gpt2")


def read(model, output=None, **options):
    return attend(model, output, sentences=[SENTENCE], threads=1, **options)


def own_attention(folder, tokeniser, before=""):
    """Layers x heads x n x n, as transformers gives it."""
    ids = hf.AutoTokenizer.from_pretrained(tokeniser)(before + SENTENCE, return_tensors="pt")
    model = hf.AutoModel.from_pretrained(folder, attn_implementation="eager")
    return torch.cat(model(ids.input_ids, output_attentions=True).attentions).detach().numpy()


def normalised(weights):
    return weights / weights.sum(-1, keepdims=True)


def test_opt_is_refused_once_a_layer_is_missing(gpt2, tmp_path):
    save_random(hf.OPTConfig(**DECODER, ffn_dim=16, word_embed_proj_dim=16), tmp_path)
    assert read(tmp_path, tokeniser=gpt2).layers == 2
    path = tmp_path / "model.safetensors"
    weights = safetensors.torch.load_file(path)
    safetensors.torch.save_file({k: v for k, v in weights.items() if "layers.1." not in k}, path)
    with pytest.raises(BalustradeError, match=r"lacks weights, such as decoder\.layers\.1"):
        read(tmp_path, tokeniser=gpt2)


@pytest.mark.parametrize(
    ("config", "layout"),
    [
        (hf.Lfm2Config, {"layer_types": ["conv", "full_attention"] * 2}),
        (hf.JambaConfig, {"attn_layer_period": 2, "attn_layer_offset": 1, "num_experts": 1}),
    ],
)
def test_a_hybrid_models_layers_keep_their_true_numbers(gpt2, tmp_path, config, layout):
    folder, dump = tmp_path / "model", tmp_path / "dump.h5"
    save_random(config(**DECODER | {"num_hidden_layers": 4} | layout), folder)
    found = read(folder, tokeniser=gpt2, sink=False)
    assert [*map(str, found.heads)] == ["L2H1", "L2H2", "L4H1", "L4H2"]
    np.testing.assert_allclose(found.matrices(0, "L4"), own_attention(folder, gpt2)[1], atol=1e-5)
    read(folder, dump, tokeniser=gpt2, sink=False)
    assert [*extract(dump, heads="L4H2", threads=1)] == [*extract(found, heads="L4H2", threads=1)]
    with pytest.raises(BalustradeError, match="unknown head 'L1H1'"):
        next(extract(dump, heads="L1H1"))


def test_rows_that_sum_to_less_than_1_are_renormalised(gpt2, tmp_path):
    experts = {"num_local_experts": 2, "num_experts_per_tok": 1, "head_dim": 8}
    save_random(hf.GptOssConfig(**DECODER, **experts), tmp_path)  # its softmax has a learnt sink
    own = own_attention(tmp_path, gpt2)
    assert own.sum(-1).min() < 0.9
    found = read(tmp_path, tokeniser=gpt2, sink=False).attention(0)
    np.testing.assert_allclose(found, normalised(own), atol=1e-5)


def test_a_trainers_checkpoint_needs_its_tokeniser_named(gpt2, tmp_path):
    for name in "config.json", "model.safetensors":
        shutil.copy(gpt2 / name, tmp_path)
    with pytest.raises(BalustradeError, match=r"has no tokeniser.*`tokeniser` setting"):
        read(tmp_path)
    assert (read(tmp_path, tokeniser=gpt2).attention(0) == read(gpt2).attention(0)).all()


def test_a_tokeniser_with_more_subwords_than_the_model_is_refused(gpt2, tmp_path):
    save_random(hf.BertConfig(**SIZES, vocab_size=200), tmp_path)
    with pytest.raises(BalustradeError, match=r"its tokeniser does not fit.*`tokeniser` setting"):
        read(tmp_path, tokeniser=gpt2)


@pytest.mark.parametrize(
    ("config", "name"),
    [
        (hf.LongformerConfig, "Longformer"),
        (hf.LEDConfig, "LED"),
        (hf.BigBirdConfig, "BigBird"),
        (hf.CanineConfig, "CANINE"),
    ],
)
def test_a_family_that_cannot_be_read_is_named_before_any_weights_load(tmp_path, config, name):
    config().save_pretrained(tmp_path)
    with pytest.raises(BalustradeError, match=f"cannot read this family: {name}"):
        read(tmp_path)


def test_a_causal_model_reads_a_sink_that_is_no_word(gpt2):
    plain, found = read(gpt2, sink=False), read(gpt2)
    assert found.sentence(0) == plain.sentence(0)
    expected = normalised(own_attention(gpt2, gpt2, before="<s>")[..., 1:, 1:])
    np.testing.assert_allclose(found.attention(0), expected, atol=1e-5)
    assert not np.allclose(plain.attention(0), expected, atol=1e-3)
    assert (plain.identity.sink, found.identity.sink) == (False, True)


def test_an_encoder_gets_no_sink(gpt2, tmp_path):
    save_random(hf.BertConfig(**SIZES, vocab_size=340), tmp_path)
    plain, found = (read(tmp_path, tokeniser=gpt2, sink=sink) for sink in (False, True))
    assert (found.attention(0) == plain.attention(0)).all()
    assert not found.identity.sink


def test_a_lower_precision_is_the_same_model_with_whole_rows(gpt2):
    exact, rounded = read(gpt2), read(gpt2, precision="bfloat16")
    assert 0 < np.abs(rounded.attention(0) - exact.attention(0)).max() < 0.1
    np.testing.assert_allclose(rounded.attention(0).sum(-1), 1, atol=1e-4)
    assert rounded.identity.difference(exact.identity) is None


def test_a_limit_keeps_the_first_sentences(gpt2):
    found = attend(gpt2, sentences=["the wolf", "the king", "the dog"], limit=2, threads=1)
    assert (len(found), found.sentence(1).words, found.limited) == (2, ["the", "king"], True)


@pytest.mark.parametrize("beside_its_model", [False, True])
def test_an_adapters_folder_is_refused(gpt2, tmp_path, beside_its_model):
    if beside_its_model:
        shutil.copytree(gpt2, tmp_path, dirs_exist_ok=True)
    about = {"peft_type": "LORA", "base_model_name_or_path": str(gpt2)}
    (tmp_path / "adapter_config.json").write_text(json.dumps(about))
    with pytest.raises(BalustradeError, match=r"has an adapter.*merge_and_unload"):
        read(tmp_path)


def test_an_adapter_among_the_weights_is_refused(gpt2, tmp_path):
    path = shutil.copytree(gpt2, tmp_path / "model") / "model.safetensors"
    adapter = {"h.0.attn.c_attn.lora_A": torch.ones(2, 16)}
    safetensors.torch.save_file(safetensors.torch.load_file(path) | adapter, path)
    with pytest.raises(BalustradeError, match="has an adapter"):
        read(path.parent)


@pytest.mark.parametrize("family", ["t5", "bart"])
def test_of_a_translators_halves_only_the_encoder_is_read(family):
    model, tokeniser = language_model(family)
    whole, encoder = read((model, tokeniser)), read((model.get_encoder(), tokeniser))
    assert (whole.attention(0) == encoder.attention(0)).all()
    with pytest.raises(BalustradeError, match="is a decoder"):
        read((model.get_decoder(), tokeniser))


def test_a_hubs_name_keeps_its_slash_on_windows(monkeypatch):
    class WindowsPath(PureWindowsPath):
        def expanduser(self):
            return self

        def exists(self):
            return False

    monkeypatch.setattr("balustrade.models.loading.Path", WindowsPath)
    monkeypatch.setattr("balustrade.models.huggingface.load", lambda settings, *_: settings.model)
    with open_network("owner/name", ModelSettings("owner/name"), "cpu", 1) as asked_for:
        assert asked_for == "owner/name"
