"""Loads a Hugging Face model, or borrows one that the user has loaded."""

import copy
import sys
from dataclasses import dataclass, replace
from typing import Any, Literal

import accelerate
import torch
import transformers
from transformers.quantizers.auto import AutoQuantizationConfig

from balustrade.attention.settings import ModelSettings
from balustrade.models import networks
from balustrade.models.model import weight_hashes
from balustrade.models.networks import check_family, commit_of, has_encoder, load_config, loading
from balustrade.models.tokeniser import Aligner
from balustrade.support.errors import BalustradeError

Kind = Literal["causal", "masked", "encoder-decoder"]

_WITH_OUTPUT_LAYER: dict[Kind, Any] = {
    "causal": transformers.AutoModelForCausalLM,
    "masked": transformers.AutoModelForMaskedLM,
    "encoder-decoder": transformers.AutoModelForSeq2SeqLM,
}
# These families would need a tag for the language of each side.
_TAGGED = ("mbart", "m2m_100", "nllb-moe")


@dataclass(frozen=True)
class LoadedModel:
    """A Hugging Face model with its tokeniser, ready to run."""

    network: Any
    """The model, in eval mode and with eager attention. Nobody else uses it, so it takes hooks."""
    aligner: Aligner
    settings: ModelSettings

    @property
    def name(self) -> str:
        return self.settings.model

    @property
    def kind(self) -> Kind:
        return _kind(self.network.config, self.name)

    @property
    def device(self) -> torch.device:
        """The device that the input ids must be on."""
        return networks.input_device(self.network)

    def hashes(self) -> dict[str, str]:
        """Return the fields of an `Identity` that tell this model from others."""
        found = weight_hashes(networks.backbone(self.network), networks.text_backbone(self.network))
        return found | {"vocabulary": self.aligner.vocabulary_hash()}


def load(
    settings: ModelSettings, device: torch.device, output_layer: bool, disk: str | None = None
) -> LoadedModel:
    """Load a model from the hub or a folder, with or without the layer that gives its logits.

    Given a folder as `disk`, a device map divides the model among GPUs, RAM and that folder.
    """
    loader: Any = transformers.AutoModel
    if output_layer:
        loader = _with_output_layer(load_config(settings), settings.model)
    aligner = Aligner.load(settings)
    if settings.untrained is not None:
        network = _untrained(aligner.config, settings)
        network = _dispatch(network, device) if disk else network.to(device)
    else:
        place: dict[str, Any] = {"device_map": None if device.type == "cpu" else device}
        if disk:
            place = {
                "device_map": "auto",
                "max_memory": _max_memory(device),
                "offload_folder": disk,
            }
        with loading(settings.model, settings.revision):
            network, about = loader.from_pretrained(
                settings.model,
                revision=settings.revision,
                output_loading_info=True,
                **place,
                **_dequantising(aligner.config),
                **_options(settings),
            )
        if any("lora_" in key for key in about["unexpected_keys"]):
            raise networks.adapter_error(settings.model)
        _check_weights(settings.model, network, about["missing_keys"], output_layer)
    if output_layer and settings.precision != "float32":
        _logits_in_float32(network)
    return LoadedModel(network.eval(), aligner, replace(settings, revision=commit_of(settings)))


def borrow(
    network: Any, tokeniser: Any, settings: ModelSettings, output_layer: bool
) -> LoadedModel:
    """Use a model that the user has loaded, where it is, and leave it as it was."""
    if hasattr(network, "merge_and_unload"):
        raise networks.adapter_error(type(network).__name__)
    wanted = transformers.PreTrainedModel, transformers.PreTrainedTokenizerBase
    if not (isinstance(network, wanted[0]) and isinstance(tokeniser, wanted[1])):
        raise BalustradeError(
            "a loaded model is given as (model, tokeniser), both from transformers, and not as "
            f"({type(network).__name__}, {type(tokeniser).__name__})"
        )
    name = network.name_or_path or network.config.model_type
    settings = replace(settings, model=name)
    check_family(name, network.config)
    networks.refuse_lone_decoder(name, network)
    if output_layer:
        loader = _with_output_layer(network.config, name).__name__
        if network.get_output_embeddings() is None:
            raise BalustradeError(f"{name}: has no language-model head; load it with {loader}")
    if settings.untrained is not None:
        own = _untrained(copy.deepcopy(network.config), settings)
        devices = {each.device for each in network.parameters()} | {networks.input_device(network)}
        if len(devices) == 1:  # a model with a device map leaves no GPU memory for a second one
            own.to(network.device)
    else:
        # The copy shares the weights, but has its own mode, hooks and kind of attention.
        # accelerate's hooks hold the weights that are offloaded.
        hooks = (getattr(part, "_hf_hook", None) for part in network.modules())
        shared = *network.parameters(), *network.buffers(), *hooks
        own = copy.deepcopy(network, {id(each): each for each in shared})
    for part in own.modules():  # T5's encoder has a config of its own
        if isinstance(part, transformers.PreTrainedModel):
            part.set_attn_implementation("eager")
    return LoadedModel(own.eval(), Aligner(own.config, tokeniser, settings), settings)


def _untrained(config: Any, settings: ModelSettings) -> Any:
    """Return the model with random weights. They are drawn on the CPU, whatever the device."""
    assert settings.untrained is not None
    with torch.random.fork_rng(devices=[]), loading(settings.model, settings.revision):
        torch.default_generator.manual_seed(settings.untrained)
        return transformers.AutoModel.from_config(config, **_options(settings))


def _max_memory(device: torch.device) -> dict[int | str, Any]:
    """Return the free bytes of each device. A job that may use no GPU gets only the RAM."""
    free: dict[int | str, Any] = accelerate.utils.get_max_memory()
    return {
        place: size
        for place, size in free.items()
        if device.type == "cuda" or not isinstance(place, int)
    }


def _dispatch(network: Any, device: torch.device) -> Any:
    """Move as much of a network as fits from RAM to the GPUs."""
    memory = _max_memory(device) | {"cpu": sys.maxsize}
    whole = network._no_split_modules
    device_map = accelerate.infer_auto_device_map(network, memory, no_split_module_classes=whole)
    return accelerate.dispatch_model(network, device_map)


def _options(settings: ModelSettings) -> dict[str, Any]:
    # The fused kinds of attention return none, and have no softmax to replace.
    dtype = getattr(torch, settings.precision)
    return {"attn_implementation": "eager", "dtype": dtype, "trust_remote_code": False}


def _dequantising(config: Any) -> dict[str, Any]:
    """Return the option that loads mxfp4 or FP8 weights as plain ones.

    Without it, transformers fetches a kernel from the hub and runs it, if triton is installed.
    """
    holders = config, config.get_text_config(decoder=True)
    given = [getattr(each, "quantization_config", None) for each in holders]
    stored = given[0] or given[1] or {}
    if stored.get("quant_method") not in ("mxfp4", "fp8"):
        return {}
    return {"quantization_config": AutoQuantizationConfig.from_dict(stored | {"dequantize": True})}


def _check_weights(name: str, network: Any, missing: list[str], output_layer: bool) -> None:
    """Refuse a checkpoint that lacks weights. transformers would draw them at random, and warn."""
    unused: tuple[str, ...] = ("pooler.", "decoder.") if has_encoder(network) else ("pooler.",)
    why = ""
    if output_layer:
        unused = ()
        why = (
            ". Its loss needs the language-model head that it was trained with, which a bare "
            "encoder or a classifier does not have."
        )
    if needed := sorted(key for key in missing if not key.startswith(unused)):
        raise BalustradeError(f"{name}: lacks weights, such as {needed[0]}{why}")


def _with_output_layer(config: Any, name: str) -> Any:
    kind = _kind(config, name)
    if kind == "causal" and _reads_pictures(config):
        return transformers.AutoModelForImageTextToText
    return _WITH_OUTPUT_LAYER[kind]


def _reads_pictures(config: Any) -> bool:
    return type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING


def _kind(config: Any, name: str) -> Kind:
    if config.model_type in _TAGGED:
        raise BalustradeError(f"{name}: needs tags for its languages, which `ablate` cannot give")
    if config.is_encoder_decoder:
        return "encoder-decoder"
    is_decoder = getattr(config, "is_decoder", False)
    if type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not is_decoder:
        return "masked"
    if type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING or _reads_pictures(config):
        return "causal"
    raise BalustradeError(
        f"{name}: is a {config.model_type} model; heads can be masked in a masked or a causal "
        "language model, and in a translator"
    )


def _logits_in_float32(network: Any) -> None:
    """Make the logits in float32. Some lie near -100, where bfloat16 moves in steps of 0.5."""
    layer = copy.deepcopy(network.get_output_embeddings()).float()
    layer.register_forward_pre_hook(lambda _, given: given[0].float())
    network.set_output_embeddings(layer)
