"""Models that are offloaded, in 16 bits, or too large for a sentence."""

import accelerate
import numpy as np
import pytest
import torch
import transformers as hf

from balustrade import BalustradeError, attend
from balustrade.models import huggingface, loading
from helpers import tiny_models
from helpers.language_models import language_model, save
from helpers.recent_models import recent_model

SENTENCE = "the old farmer sees the baker and the dog ."


def read(model, **options):
    return attend(model, sentences=[SENTENCE], threads=1, **options)


def assert_same(found, expected):
    np.testing.assert_allclose(found.attention(0), expected.attention(0), atol=1e-6)
    assert found.identity.difference(expected.identity) is None


@pytest.fixture(scope="module", params=["roberta", "gemma3"])
def folder(request, tmp_path_factory):
    build = language_model if request.param == "roberta" else recent_model
    return save(build(request.param), tmp_path_factory.mktemp(request.param))


@pytest.mark.parametrize("twin", [{}, {"context_free": True}, {"untrained": 1}])
def test_a_model_that_the_memory_cannot_hold_is_spread_to_the_disk(folder, twin, monkeypatch):
    monkeypatch.setattr(accelerate.utils, "get_max_memory", lambda: {"cpu": 4000})
    loaded, load = [], huggingface.load
    monkeypatch.setattr(huggingface, "load", lambda *a: loaded.append(load(*a)) or loaded[-1])
    assert_same(read(folder, device="spread", **twin), read(folder, device="cpu", **twin))
    on_disk = [any(each.is_meta for each in one.network.parameters()) for one in loaded]
    assert on_disk == ["untrained" not in twin, False]  # that twin is drawn in the memory


@pytest.mark.parametrize("options", [{"device": "spread"}, {"precision": "bfloat16"}])
def test_offloaded_or_in_16_bits_a_model_has_much_the_same_states(folder, options, monkeypatch):
    monkeypatch.setattr(accelerate.utils, "get_max_memory", lambda: {"cpu": 4000})
    found, expected = (read(folder, states=True, **each).states(0) for each in (options, {}))
    assert np.abs(found - expected).mean() < 0.05


def test_a_model_that_the_user_has_offloaded_is_read_and_stays_so(folder, tmp_path):
    model = hf.AutoModel.from_pretrained(folder, device_map={"": "disk"}, offload_folder=tmp_path)
    given = model, hf.AutoTokenizer.from_pretrained(folder)
    for twin in {"context_free": True}, {"untrained": 1}, {}:
        assert_same(read(given, **twin), read(folder, **twin))
    assert all(each.is_meta for each in model.parameters())


def test_apples_gpu_is_a_device(folder, monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    with pytest.raises(BalustradeError, match="finds no Apple GPU"):
        read(folder, device="mps")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    with loading.claim_device("mps", 1) as device:
        assert device.type == "mps"


@pytest.mark.parametrize("family", ["roberta", "gpt2", "t5", "llama"])
def test_bfloat16_gives_no_row_two_maxima(family, caplog):
    model, tokeniser = language_model(family)
    for weights in model.parameters():  # nearly flat heads, whose maxima are close
        weights *= 0.3
    ids = tokeniser(SENTENCE, return_tensors="pt").input_ids
    exact = read((model, tokeniser)).attention(0)
    encoder = model.bfloat16().get_encoder() if family == "t5" else model.bfloat16()
    rounded = torch.cat(encoder(ids, output_attentions=True).attentions).float().numpy()
    found = read((model, tokeniser)).attention(0)
    np.testing.assert_allclose(found, exact, atol=0.01)
    assert ties(found) == ties(exact) < ties(rounded)
    assert not caplog.text


def ties(attention):
    return ((attention == attention.max(-1, keepdims=True)).sum(-1) > 1).sum()


def test_a_family_whose_attention_stays_in_16_bits_gets_a_warning(caplog):
    model, tokeniser = language_model("bloom")
    read((model.bfloat16(), tokeniser))
    assert "rounds its attention to 16 bits" in caplog.text


def test_a_sentence_past_the_limit_is_refused_before_the_model_reads_it():
    sizes = tiny_models.SIZES | {"hidden_size": 256, "num_attention_heads": 128}
    model = hf.AutoModel.from_config(hf.LlamaConfig(**sizes, vocab_size=400))

    def only_short(_, ids):
        assert ids[0].shape[1] < 20

    model.embed_tokens.register_forward_pre_hook(only_short)
    given, sentences = (model, recent_model("llama")[1]), ["the dog", "the " * 1025]
    with pytest.raises(BalustradeError, match=r"sentence 2: 256 heads over 1,02. .*`max_length`"):
        attend(given, sentences=sentences, max_length=2000)
