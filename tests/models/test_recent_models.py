"""Llama, and multimodal models whose text goes through only a part of them."""

import numpy as np
import pytest
import torch

from balustrade import attend
from balustrade.attention.settings import ModelSettings
from balustrade.models.loading import identity_of, open_network
from helpers.language_models import save
from helpers.recent_models import LAYERS, recent_model

SENTENCE = "the old farmer sees the baker and the dog ."


def read(model, **options):
    return attend(model, sentences=[SENTENCE, "wolf " * 70], threads=1, **options)


@pytest.fixture(scope="module", params=LAYERS)
def family(request):
    return request.param


@pytest.fixture(scope="module")
def folder(family, tmp_path_factory):
    return save(recent_model(family), tmp_path_factory.mktemp(family))


def test_the_attention_is_the_whole_models_by_name_or_loaded(family, folder):
    model, tokeniser = recent_model(family)
    ids = tokeniser(SENTENCE, return_tensors="pt").input_ids
    own = torch.cat(model(input_ids=ids, output_attentions=True).attentions).numpy()[..., 1:, 1:]
    by_name, loaded = read(folder), read((model, tokeniser))
    for found in by_name, loaded:
        assert found.layer_numbers == LAYERS[family]
        np.testing.assert_allclose(found.attention(0), own / own.sum(-1, keepdims=True), atol=1e-5)
        assert found.sentence(1).subwords == []  # it is past the text part's 64 positions
    assert by_name.identity.difference(loaded.identity) is None


def test_the_untrained_twin_has_the_same_layers(family, folder):
    own, twin = read(folder), read(folder, untrained=1)
    assert twin.layer_numbers == LAYERS[family]
    assert np.abs(own.attention(0) - twin.attention(0)).max() > 0.1


def test_it_is_the_same_model_with_its_output_layer(folder):
    with open_network(folder, ModelSettings(str(folder)), "cpu", 1, output_layer=True) as loaded:
        assert loaded.kind == "causal"
        assert loaded.network(input_ids=torch.tensor([[0, 7]])).logits.shape == (1, 2, 340)
        assert identity_of(loaded, "").parameters == read(folder).identity.parameters
