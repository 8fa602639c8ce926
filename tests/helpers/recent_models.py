"""Tiny models of today's causal families, whole: with an output layer, and a part for pictures."""

import functools

import torch
import transformers as hf

from helpers.tiny_models import POSITIONS, SIZES, _fast_tokeniser

_TOKENS = {"vocab_size": 340, "pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2}
_TEXT = SIZES | POSITIONS | _TOKENS | {"num_key_value_heads": 1, "head_dim": 8}
# Three layers, so that they cannot pass for those of the text.
_PICTURES = SIZES | {"num_hidden_layers": 3, "image_size": 8, "patch_size": 4}
_WINDOWS = {"layer_types": ["sliding_attention", "full_attention"], "sliding_window": 6}
_HYBRID = {
    "num_hidden_layers": 4,
    "layer_types": ["linear_attention", "full_attention"] * 2,
    "head_dim": 32,
    "rope_parameters": {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 1, 1]},
}
_HYBRID |= {f"linear_{part}_head_dim": 8 for part in ("key", "value")}
_HYBRID |= {f"linear_num_{part}_heads": 2 for part in ("key", "value")}
_QWEN_PICTURES = {"depth": 3, "num_heads": 2, "patch_size": 2, "num_position_embeddings": 4}
_QWEN_PICTURES |= dict.fromkeys(["hidden_size", "intermediate_size", "out_hidden_size"], 16)
_LLAMA_PICTURES = {
    f"{part}_dim": 16 for part in ("vision_output", "projector_input", "projector_output")
}

CONFIGS = {
    "llama": lambda: hf.LlamaConfig(**_TEXT),
    "gemma3": lambda: hf.Gemma3Config(
        text_config=_TEXT | _WINDOWS | {"query_pre_attn_scalar": 8},
        vision_config=dict(_PICTURES),
        mm_tokens_per_image=4,
    ),
    "llama4": lambda: hf.Llama4Config(
        text_config=_TEXT | {"num_local_experts": 2, "intermediate_size_mlp": 16},
        vision_config=_PICTURES | _LLAMA_PICTURES,
    ),
    "mistral3": lambda: hf.Mistral3Config(
        text_config=_TEXT | {"model_type": "mistral"},
        vision_config=_PICTURES | {"model_type": "pixtral", "head_dim": 8},
    ),
    "qwen3_5": lambda: hf.Qwen3_5Config(
        text_config=_TEXT | _HYBRID, vision_config=dict(_QWEN_PICTURES)
    ),
}
# The numbers of the layers that attend. Each has two heads, which share their keys.
LAYERS = dict.fromkeys(CONFIGS, (1, 2)) | {"qwen3_5": (2, 4)}


@functools.cache
def _tokeniser():
    return _fast_tokeniser("bytes", "<s> $A")


def recent_model(family):
    """Return a model and its tokeniser."""
    loader = hf.AutoModelForCausalLM if family == "llama" else hf.AutoModelForImageTextToText
    torch.manual_seed(0)
    model = loader.from_config(CONFIGS[family](), attn_implementation="eager")
    for weights in model.eval().requires_grad_(False).parameters():  # or every head would be flat
        weights += 0.3 * torch.randn_like(weights)
    return model, _tokeniser()
