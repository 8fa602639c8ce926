"""The settings of a model and of its training. config/README.md explains each."""

from dataclasses import dataclass
from typing import Literal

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
