"""Checkpoints in mxfp4 and FP8 are loaded as plain weights, and counted as such."""

import numpy as np
import pytest
import torch
import transformers as hf
from safetensors.torch import save_file

from balustrade import attend
from balustrade.pipeline.pretrained import Location, model_size
from helpers.recent_models import recent_model

SIZES = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "vocab_size": 340}
SIZES |= {"num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 16}
# The values of the 16 codes of four bits.
FP4 = torch.tensor([sign * size for sign in (1, -1) for size in (0.0, 0.5, 1, 1.5, 2, 3, 4, 6)])


def in_mxfp4(name, weights):
    """Give the experts random weights that mxfp4 can hold, and return them as GPT-OSS has them."""
    if not name.endswith(("experts.gate_up_proj", "experts.down_proj")):
        return {name: weights}
    codes = torch.randint(16, weights.mT.shape)
    weights.copy_(FP4[codes].mT / 8)
    blocks = (codes[..., ::2] + 16 * codes[..., 1::2]).byte().unflatten(-1, (-1, 16))
    return {f"{name}_blocks": blocks, f"{name}_scales": torch.full_like(blocks[..., 0], 127 - 3)}


def in_fp8(name, weights):
    if not name.endswith("proj.weight"):
        return {name: weights}
    small = torch.randn_like(weights).to(torch.float8_e4m3fn)
    weights.copy_(small.float() / 4)
    return {name: small, f"{name}_scale_inv": torch.full((2, 2), 1 / 4)}


CHECKPOINTS = {
    "mxfp4": (hf.GptOssConfig(**SIZES, num_local_experts=2, num_experts_per_tok=1), in_mxfp4, {}),
    "fp8": (hf.LlamaConfig(**SIZES), in_fp8, {"weight_block_size": [16, 16]}),
}


@pytest.mark.parametrize("method", CHECKPOINTS)
def test_a_quantised_checkpoint_is_the_model_that_it_stands_for(method, tmp_path, monkeypatch):
    config, quantised, details = CHECKPOINTS[method]
    torch.manual_seed(0)
    model, tokeniser = hf.AutoModelForCausalLM.from_config(config), recent_model("llama")[1]
    stored = {}
    for name, weights in model.state_dict().items():
        stored |= quantised(name, weights.normal_(std=0.3))
    expected = attend((model, tokeniser), sentences=["the old farmer"], threads=1)
    save_file(stored, tmp_path / "model.safetensors")
    tokeniser.save_pretrained(tmp_path)
    about = config.to_dict() | {"quantization_config": {"quant_method": method, **details}}
    type(config).from_dict(about).save_pretrained(tmp_path)

    # On a machine without a GPU or triton, transformers would dequantise by itself.
    quantiser = hf.quantizers.auto.AUTO_QUANTIZER_MAPPING[method]
    monkeypatch.setattr(quantiser, "validate_environment", lambda *_, **__: None)
    monkeypatch.setattr("transformers.integrations.hub_kernels.get_kernel", None)
    options = {"sentences": ["the old farmer"], "threads": 1}
    found = attend(tmp_path, **options)
    np.testing.assert_allclose(found.attention(0), expected.attention(0), atol=1e-6)
    assert found.identity.parameters == expected.identity.parameters
    for twin in {"untrained": 1}, {"context_free": True}:
        assert attend(tmp_path, **options, **twin).attention(0).shape == found.attention(0).shape
    assert model_size(Location(str(tmp_path), None)).weights == model.num_parameters()
