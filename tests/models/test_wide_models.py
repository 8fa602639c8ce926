"""Models that are wide enough for the quick products, against plain transformers."""

import numpy as np
import pytest
import torch
import transformers as hf

from balustrade import attend
from balustrade.models import precision
from helpers.language_models import language_model

WIDE = {
    "roberta": {"hidden_size": 256, "intermediate_size": 512},
    "gpt2": {"n_embd": 256},  # its layers store their weights transposed
}


@pytest.mark.parametrize("packed_mb", [0, 1, 400])
@pytest.mark.parametrize("family", WIDE)
def test_the_attention_is_that_of_transformers(family, packed_mb, monkeypatch):
    monkeypatch.setattr("balustrade.models.precision.PACKED_MB", packed_mb)
    tiny, tokeniser = language_model(family)
    tiny.config.update(WIDE[family])
    model = hf.AutoModel.from_config(tiny.config, attn_implementation="eager").eval()
    read = []
    model.register_forward_pre_hook(lambda _, a, given: read.append(given), with_kwargs=True)
    # The second round would go wrong if copies of the weights outlived the first.
    for _ in range(2):
        with torch.no_grad():
            for weights in model.parameters():
                weights += 0.05 * torch.randn_like(weights)
        found = attend((model, tokeniser), sentences=["the cat sees a dog ."]).attention(0)
        with torch.inference_mode():
            expected = torch.cat(model(**read[-1]).attentions).numpy()
        if family in ("roberta", "gpt2"):  # its first token is dropped
            expected = expected[..., 1:, 1:] / expected[..., 1:, 1:].sum(axis=-1, keepdims=True)
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_torch_without_those_private_operations_does_the_work_itself(monkeypatch):
    tiny, tokeniser = language_model("roberta")
    tiny.config.update(WIDE["roberta"])
    model = hf.AutoModel.from_config(tiny.config), tokeniser
    expected = attend(model, sentences=["the cat"]).attention(0)
    monkeypatch.setattr(torch.ops, "mkldnn", object())
    monkeypatch.setattr(precision, "_onednn_works", precision._onednn_works.__wrapped__)
    np.testing.assert_allclose(
        attend(model, sentences=["the cat"]).attention(0), expected, atol=1e-5
    )
