"""What every family of models must give: a context-free twin, and hidden states."""

from dataclasses import replace

import numpy as np
import pytest
import transformers as hf
from torch.utils.flop_counter import FlopCounterMode

from balustrade import BalustradeError, attend
from balustrade.models.context_free import ContextFree
from balustrade.nmt.model import seeded_transformer
from balustrade.nmt.translator import Translator
from helpers import recent_models, tiny_models
from helpers.language_models import language_model
from helpers.paths import STORED
from helpers.tiny_models import POSITIONS, SEQUENCE_SIZES, SIZES, save_random

DECODER = SIZES | POSITIONS | {"vocab_size": 340, "num_key_value_heads": 2, "pad_token_id": 1}
FOUR_LAYERS = DECODER | {"num_hidden_layers": 4}
# These read with GPT-2's tokeniser.
CONFIGS = {
    "albert": hf.AlbertConfig(**DECODER, embedding_size=8),
    "bloom": hf.BloomConfig(**DECODER),
    "deberta": hf.DebertaV2Config(**DECODER),
    "distilbert": hf.DistilBertConfig(vocab_size=340, dim=16, n_layers=2, n_heads=2, hidden_dim=16),
    "gpt-neox": hf.GPTNeoXConfig(**DECODER),
    "gpt-oss": hf.GptOssConfig(**DECODER, num_local_experts=2, num_experts_per_tok=1, head_dim=8),
    "jamba": hf.JambaConfig(**FOUR_LAYERS, attn_layer_period=2, attn_layer_offset=1, num_experts=1),
    "lfm2": hf.Lfm2Config(**FOUR_LAYERS, layer_types=["conv", "full_attention"] * 2),
    "m2m": hf.M2M100Config(vocab_size=340, **SEQUENCE_SIZES),
    "modernbert": hf.ModernBertConfig(**DECODER),
    "opt": hf.OPTConfig(**DECODER, ffn_dim=16, word_embed_proj_dim=8),
    "phimoe": hf.PhimoeConfig(**DECODER, num_local_experts=4),
}
HYBRIDS = "jamba", "lfm2", "qwen3_5"


@pytest.fixture(scope="module")
def gpt2(tmp_path_factory):
    return tiny_models.build("gpt2", tmp_path_factory.mktemp("twins") / "gpt2")


def moved_odds(model, **options):
    """Change the first word. Return the first layer, and how far the others' odds move."""
    sentences = [f"{first} the old farmer sees the dog" for first in "tsdkwob"]
    found = attend(model, sentences=sentences, threads=1, **options)
    one, *others = range(len(sentences))
    other = next(i for i in others if found.sentence(i).word_of == found.sentence(one).word_of)
    rest = found.sentence(one).word_of.index(1)
    kept = np.stack([found.attention(i)[..., rest:, rest:] for i in (one, other)]).astype(float)
    return found.attention(one)[0], np.ptp(kept / kept.sum(-1, keepdims=True), axis=0).max()


@pytest.fixture(
    scope="module", params=[*tiny_models.FAMILIES, *recent_models.CONFIGS, *CONFIGS, "translator"]
)
def of_family(request, gpt2, tmp_path_factory):
    """The family's name, a model, and the options that it needs."""
    family, model, options = request.param, tmp_path_factory.mktemp("family") / "model", {}
    if family in CONFIGS:
        save_random(CONFIGS[family], model)
        options = {"tokeniser": gpt2}
    elif family in recent_models.CONFIGS:
        model = recent_models.recent_model(family)
    elif family == "translator":
        model = two_layer_translator(model)
    else:
        tiny_models.build(family, model)
    return family, model, options


def test_in_a_twin_a_third_word_leaves_the_odds_between_two_others(of_family):
    family, model, options = of_family
    first_layer, moved = moved_odds(model, **options)
    twins_first_layer, in_twin = moved_odds(model, context_free=True, **options)
    assert in_twin < 1e-5 < 1e-4 < moved
    assert np.array_equal(first_layer, twins_first_layer) == (family not in HYBRIDS)


def test_every_layer_has_states_and_the_embeddings_know_no_context(of_family):
    family, model, options = of_family
    plain, embedded, full = (
        attend(model, sentences=["a dog sees the dog", ""], threads=1, states=states, **options)
        for states in (False, "embeddings", True)
    )
    states = full.states(0).astype(float)
    assert states.shape[:2] == (5 if family in HYBRIDS else 3, 5)
    assert np.array_equal(states[0, 1], states[0, 4])
    assert (np.abs(states[1:, 1] - states[1:, 4]).max(axis=1) > 1e-3).all()
    (table_rows,) = embedded.states(0)
    assert np.array_equal(table_rows, states[0, :, : table_rows.shape[1]])
    assert np.array_equal(plain.attention(0), full.attention(0))


@pytest.mark.parametrize("scale", [1, 1e6])
def test_a_words_state_is_the_normalised_mean_of_its_subwords(scale):
    model, tokeniser = language_model("llama")
    model.get_input_embeddings().weight[:, 0] *= scale  # far past the largest 16-bit number
    words = ["the", "unheard-of", "dog"]
    encoded = tokeniser(" ".join(words), return_tensors="pt")
    own = np.stack(model(encoded.input_ids, output_hidden_states=True).hidden_states)[:, 0, 1:]
    found = attend((model, tokeniser), sentences=[words], states=True)
    word_of = np.array(found.sentence(0).word_of)
    means = np.stack([own[:, word_of == word].mean(axis=1) for word in range(3)], axis=1)
    assert len(word_of) > 3
    expected = means / np.sqrt(np.square(means).mean(axis=-1, keepdims=True))
    np.testing.assert_allclose(found.states(0), expected, rtol=2e-3, atol=1e-4)


def test_a_twin_has_no_states(gpt2):
    with pytest.raises(BalustradeError, match="has no hidden states of its own"):
        attend(gpt2, sentences=["a dog"], context_free=True, states=True)


def two_layer_translator(folder):
    stored = Translator.load(STORED / "translator-1")
    shape = replace(stored.model.shape, encoder_layers=2)
    Translator(seeded_transformer(shape, len(stored.subwords), 1), stored.subwords, {}).save(folder)
    return folder


def test_a_loaded_model_keeps_its_context_after_its_twin_is_made(gpt2):
    loaded = hf.AutoModel.from_pretrained(gpt2), hf.AutoTokenizer.from_pretrained(gpt2)
    assert moved_odds(loaded, context_free=True)[1] < 1e-5 < moved_odds(loaded)[1]


def test_a_model_whose_embeddings_mix_neighbours_has_no_twin(gpt2, tmp_path):
    tiny_models.save_twinless(tmp_path)
    assert moved_odds(tmp_path, tokeniser=gpt2)[1] > 0
    with pytest.raises(BalustradeError, match="has no context-free twin, since"):
        moved_odds(tmp_path, tokeniser=gpt2, context_free=True)


@pytest.mark.parametrize("family", ["roberta", "gpt2", "t5", "albert", "llama", "lfm2"])
def test_the_twin_skips_its_feed_forward_blocks_and_attends_the_same(family, monkeypatch):
    model = language_model(family)

    def run():
        with FlopCounterMode(display=False) as counter:
            found = attend(model, sentences=["the old farmer " * 10], context_free=True)
        return found.attention(0), counter.get_total_flops()

    quick, fewer = run()
    monkeypatch.setattr(ContextFree, "skip_unused_outputs", lambda _: None)
    plain, more = run()
    assert np.array_equal(quick, plain)
    assert fewer < more
