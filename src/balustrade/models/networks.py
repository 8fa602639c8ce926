"""Finds out what a network from transformers is made of."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import try_to_load_from_cache
from transformers.utils.peft_utils import find_adapter_config_file

from balustrade.attention.settings import ModelSettings
from balustrade.models.hub import refuse_if_gated
from balustrade.support.devices import CPU
from balustrade.support.errors import BalustradeError, first_line

# By transformers' name for the family.
_UNREADABLE = {
    "longformer": "Longformer gives a band of attention and no square",
    "led": "LED's encoder is a Longformer, which gives a band of attention and no square",
    "big_bird": "BigBird changes its kind of attention with the sentence's length",
    "bigbird_pegasus": "BigBird changes its kind of attention with the sentence's length",
    "canine": "CANINE attends between groups of characters, which are no subwords",
}


@contextmanager
def loading(model: str, revision: str | None = None) -> Iterator[None]:
    """Keep transformers quiet, and turn its failure to load into a `BalustradeError`."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except BalustradeError:
        raise
    except Exception as error:  # transformers, the hub and safetensors share no base class
        refuse_if_gated(model, error)
        wanted = f"its revision {revision}" if revision else "it"
        raise BalustradeError(
            f"{model}: is no translator's folder, and transformers cannot load {wanted} "
            f"({first_line(error)}). Check the name or the folder, the network, and that the "
            "cache (HF_HOME) can be written."
        ) from None


def load_config(settings: ModelSettings) -> Any:
    with loading(settings.model, settings.revision):
        if find_adapter_config_file(settings.model, revision=settings.revision):
            raise adapter_error(settings.model)
        config = transformers.AutoConfig.from_pretrained(
            settings.model, revision=settings.revision, trust_remote_code=False
        )
    check_family(settings.model, config)
    return config


def adapter_error(name: str) -> BalustradeError:
    """Return the error for a model with an adapter, which transformers may silently leave out."""
    return BalustradeError(
        f"{name}: has an adapter, such as LoRA. Merge that into its model with peft's "
        "`merge_and_unload()`, and give the result, or a new folder in which it is saved."
    )


def commit_of(settings: ModelSettings) -> str | None:
    """Return the commit that a loaded model's revision stood for. A branch may move on later."""
    if Path(settings.model).is_dir():
        return settings.revision
    cached = try_to_load_from_cache(settings.model, "config.json", revision=settings.revision)
    return Path(cached).parent.name if isinstance(cached, str) else settings.revision


def check_family(name: str, config: Any) -> None:
    if reason := _UNREADABLE.get(config.model_type):
        raise BalustradeError(f"{name}: balustrade cannot read this family: {reason}")


def refuse_lone_decoder(name: str, network: Any) -> None:
    """Refuse a decoder such as `t5.decoder`, which would run with its cross-attention left out."""
    parts = (path for path, _ in text_backbone(network).named_modules())
    if any(path.endswith(("EncDecAttention", "encoder_attn")) for path in parts):
        raise BalustradeError(
            f"{name}: is a decoder, whose attention depends on what its encoder read. Give the "
            "whole model, or its encoder."
        )


def has_encoder(network: Any) -> bool:
    # The twin of an encoder that was loaded alone has a decoder, though its config denies it.
    has_both = hasattr(network, "encoder") and hasattr(network, "decoder")
    return bool(network.config.is_encoder_decoder or has_both)


def backbone(network: Any) -> Any:
    """Return the encoder, or a model without its output layer."""
    return (network.get_encoder() if has_encoder(network) else network).base_model


def text_backbone(network: Any) -> Any:
    """Return what reads the sentence: the backbone, without its vision or audio parts."""
    whole = backbone(network)
    return whole.get_decoder().base_model if is_multimodal(whole.config) else whole


def is_multimodal(config: Any) -> bool:
    return getattr(config, "text_config", None) is not None


def input_device(network: Any) -> torch.device:
    """Return where the ids go. accelerate fetches those of a model that is offloaded."""
    device: torch.device = text_backbone(network).device
    return CPU if device.type == "meta" else device


def check_ids(name: str, network: Any, highest: int) -> None:
    """Refuse a subword for which the network has no embedding."""
    if highest >= (size := getattr(network.config, "vocab_size", highest + 1)):
        raise BalustradeError(
            f"{name}: its tokeniser does not fit: that gives subword {highest}, and the model has "
            f"{size}. Name the right one in the `tokeniser` setting (--tokeniser)."
        )


def attending_layers(name: str, network: Any, count: int) -> list[int]:
    """Return the numbers of the `count` layers that attend. A hybrid model has others too."""
    if count >= getattr(network.config, "num_hidden_layers", count):
        return list(range(1, count + 1))
    attentions = (each for each in network.modules() if type(each).__name__.endswith("Attention"))
    numbers = {each.layer_idx + 1 for each in attentions if hasattr(each, "layer_idx")}
    if len(numbers) != count:
        raise BalustradeError(f"{name}: only {count} of its layers attend, and it is unclear which")
    return sorted(numbers)
