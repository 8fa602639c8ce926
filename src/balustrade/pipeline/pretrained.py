"""A pretrained model's files: where they are, and how large the model is."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from balustrade.attention.settings import ModelSettings
from balustrade.support.errors import BalustradeError
from balustrade.support.files import read_json

BYTES = {"float32": 4, "bfloat16": 2, "float16": 2}
# In mxfp4, 32 weights of half a byte share a scale of one byte.
_QUANTISED_BYTES = {"mxfp4": 17 / 32, "fp8": 1}
_SCALES = "_scales", "_scale_inv", "_scale", ".scale"
# What the families call these in config.json. An encoder's own come first.
_LAYERS = "encoder_layers", "num_hidden_layers", "num_layers", "n_layer", "n_layers"
_WIDTH = "hidden_size", "d_model", "n_embd", "dim", "emb_dim"
_PER_LAYER = "encoder_attention_heads", "num_attention_heads", "num_heads", "n_head", "n_heads"


@dataclass(frozen=True)
class Location:
    """Where a model or a tokeniser is: in the user's own folder, or in the hub's cache."""

    name: str
    """The folder, or the name on the hub."""
    download: str | None
    """The output of the rule `fetch_pretrained`, or None for the user's own folder."""

    def folder(self) -> Path:
        folder = Path(read_json(self.download)["folder"] if self.download else self.name)
        if not folder.is_dir():
            raise BalustradeError(f"{folder}: is gone; run `snakemake --forcerun fetch_pretrained`")
        return folder

    def open(self) -> tuple[str, str | None]:
        """Return the name and commit that load it from any folder, and turn the network off."""
        folder = self.folder()
        if self.download is None:
            return str(folder.absolute()), None
        from balustrade.models.hub import stay_in_cache  # slow to import

        stay_in_cache(folder)
        return self.name, folder.name


@dataclass(frozen=True)
class PretrainedFiles:
    """A pretrained model, with all that decides its subwords in one language."""

    model: Location
    tokeniser: Location | None
    prefix: str
    language: str
    """The language's code, or the model's own tag for it."""
    sink: bool
    as_written: bool

    @property
    def downloads(self) -> list[str]:
        """The outputs of `fetch_pretrained` that a job with this model must wait for."""
        return [each.download for each in (self.model, self.tokeniser) if each and each.download]

    def open(self) -> ModelSettings:
        """Return the settings that load the model with no network, and that a dump records."""
        tokeniser = self.tokeniser.open()[0] if self.tokeniser else None
        model, commit = self.model.open()
        reading = self.prefix, self.language, self.sink
        return ModelSettings(model, commit, tokeniser, *reading, as_written=self.as_written)


@dataclass(frozen=True)
class ModelSize:
    weights: int
    """Their number once they are loaded, when quantised ones have been unpacked."""
    heads: int
    stored_bytes: float = 2
    """The least that a weight takes in its files, by which to judge a download."""
    states: int = 0
    """The numbers in one word's embedding and in its hidden states at all layers."""


# XLM-RoBERTa large. It stands for a model that has not been fetched, or does not say.
LARGE = ModelSize(560_000_000, 384, states=25 * 1024)


def model_size(location: Location) -> ModelSize:
    """Read a model's size from its files, without loading it or transformers."""
    try:
        return _read(location.folder())
    except (BalustradeError, OSError, ValueError, SafetensorError):
        return LARGE  # if a file is bad, the job that loads it says so


@cache
def _read(folder: Path) -> ModelSize:
    config = read_json(folder / "config.json")
    config |= config.get("text_config") or {}
    heads = _first(config, _LAYERS) * _first(config, _PER_LAYER)
    method = (config.get("quantization_config") or {}).get("quant_method", "")
    weights = _weights(folder, config, is_quantised=method in _QUANTISED_BYTES)
    stored_bytes = _QUANTISED_BYTES.get(method, LARGE.stored_bytes)
    states = (_first(config, _LAYERS) + 1) * _first(config, _WIDTH) or LARGE.states
    return ModelSize(weights or LARGE.weights, heads or LARGE.heads, stored_bytes, states)


def _first(config: Mapping[str, Any], keys: tuple[str, ...]) -> int:
    return next((config[key] for key in keys if isinstance(config.get(key), int)), 0)


def _weights(folder: Path, config: Mapping[str, Any], is_quantised: bool) -> int:
    count = 0
    for path in folder.glob("model*.safetensors"):
        with safe_open(path, "numpy") as file:
            names = file.keys()
            for name in names:
                if not (is_quantised and name.endswith(_SCALES)):
                    tensor = file.get_slice(name)
                    in_pairs = is_quantised and tensor.get_dtype() in ("U8", "I8")
                    count += math.prod(tensor.get_shape()) * (2 if in_pairs else 1)
    # torch's own files have no list of their contents.
    pickled = sum(path.stat().st_size for path in folder.glob("pytorch_model*.bin"))
    stored_as = config.get("dtype") or config.get("torch_dtype") or "float32"
    return count or pickled // BYTES.get(stored_as, 4)
