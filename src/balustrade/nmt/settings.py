"""The settings of a model and of its training, and the key that identifies a training."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Literal

from balustrade.support.files import StrPath, sha256

TRAINING_VERSION = 1
"""Raise this when the same data and settings would train other weights.

Everything is then trained again. A test keeps each version's losses, and fails when they change.
"""

# Release 3c7fbe1 trained as version 1 does, and had a hash of its code in the version's place.
# Python 3.11 and 3.14 gave the first hash, and 3.12 and 3.13 the second.
_FORMER_VERSIONS = {1: ["0ca6c6f6f69897ea", "d92cd59d413bebc6"]}

InitialWeights = Literal["torch", "neural-monkey"]
BatchUnit = Literal["sentences", "tokens"]
ClipBy = Literal["model", "tensor"]
Decay = Literal["none", "linear"]
Precision = Literal["auto", "float32", "bfloat16", "float16"]
Optimiser = Literal["adam", "muon"]

# Settings that the first release lacked, each with the value that says what that release did.
LATER_ARCHITECTURE = {"initial_weights": "torch", "attention_biases": True}
LATER_RECIPE = {"cpu_kernels": True, "clip_by": "model"}


@dataclass(frozen=True)
class Architecture:
    """A Transformer's shape, as the config's section `model` gives it."""

    encoder_layers: int
    decoder_layers: int
    heads: int
    width: int
    feed_forward: int
    dropout: float
    initial_weights: InitialWeights
    attention_biases: bool


@dataclass(frozen=True)
class Recipe:
    """A training's hyperparameters, as the config's section `training` gives them."""

    epochs: float
    batch_size: int
    batch_unit: BatchUnit
    max_length: int
    learning_rate: float
    warmup_steps: int
    decay: Decay
    adam_betas: tuple[float, float]
    adam_epsilon: float
    clip_norm: float
    label_smoothing: float
    seed: int
    precision: Precision
    optimiser: Optimiser
    muon_rate: float
    cpu_kernels: bool
    clip_by: ClipBy = "model"


def training_keys(
    inputs: Iterable[StrPath], shape: Architecture, recipe: Recipe, snapshots: Iterable[int]
) -> list[str]:
    """Return the training's key, and then the keys that earlier releases gave it."""
    settings = _without(asdict(shape), LATER_ARCHITECTURE), _without(asdict(recipe), LATER_RECIPE)
    decisive = [*map(sha256, inputs), *settings]
    percentages = sorted(snapshots)
    versions = [TRAINING_VERSION, *_FORMER_VERSIONS.get(TRAINING_VERSION, [])]
    texts = (json.dumps([*decisive, version, *percentages]) for version in versions)
    return [hashlib.sha256(text.encode()).hexdigest()[:16] for text in texts]


def _without(settings: Mapping[str, object], later: Mapping[str, object]) -> dict[str, object]:
    """Leave out the `later` settings that change nothing, so that adding one changes no key."""
    return {name: value for name, value in settings.items() if (name, value) not in later.items()}
