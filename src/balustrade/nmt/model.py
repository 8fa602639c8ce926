"""An encoder-decoder Transformer with sinusoidal positions and tied embeddings.

One table embeds both sides and gives the logits, unless the decoder has a vocabulary of its own.
Each sublayer normalises its input (pre-norm). In shapes, B is the batch, S and T the source and
target lengths, H the heads and D the width.

The losses at the end are plain torch. A GPU trains with them, and `cpu.py` must agree with them.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from balustrade.corpus.subwords import BOS, PAD
from balustrade.nmt.settings import Architecture

# Mixes the values for each query, given the queries, the keys and values side by side, the number
# of heads and the drop rate. It alone knows the batch's layout: padded here, or as in `cpu`.
Attend = Callable[[Tensor, Tensor, int, float], Tensor]

NEURAL_MONKEY_DEVIATION = 0.001
# All kernels but cuDNN's, which torch prefers on some GPUs. It plans anew for each batch shape.
ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """Return the encodings of the positions: sines and cosines, interleaved."""
    rates = torch.pow(10_000, -(torch.arange(0, width, 2, device=positions.device) / width))
    angles = positions[:, None] * rates
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)[:, :width]


def shift_right(target: Tensor) -> Tensor:
    """Return the decoder's input: BOS, then the target without its last position."""
    return functional.pad(target[:, :-1], (1, 0), value=BOS)


def real_keys(source: Tensor) -> Tensor:
    """Return the mask that hides padding, B x 1 x 1 x S."""
    return (source != PAD)[:, None, None, :]


@dataclass(frozen=True)
class PaddedAttention:
    """Attention within each row of a batch. `mask`, B x 1 x 1 x S, says which keys are real."""

    mask: Tensor | None = None
    causal: bool = False
    record: list[Tensor] | None = None
    """Gets the attention itself, B x H x T x S, which the fused path never forms."""

    def __call__(self, queries: Tensor, keys_values: Tensor, heads: int, dropout: float) -> Tensor:
        queries, keys, values = (
            states.unflatten(-1, (heads, -1)).transpose(1, 2)  # B x H x T x D/H
            for states in (queries, *keys_values.chunk(2, dim=-1))
        )
        if self.record is not None and self.mask is not None:
            scores = queries @ keys.mT / math.sqrt(keys.shape[-1])
            self.record.append(scores.masked_fill(~self.mask, -math.inf).softmax(dim=-1))
        mixed = functional.scaled_dot_product_attention(
            queries, keys, values, self.mask, dropout, is_causal=self.causal
        )
        return mixed.transpose(1, 2).flatten(2)


class MultiHeadAttention(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.heads, self.dropout = shape.heads, shape.dropout
        self.query = nn.Linear(shape.width, shape.width, bias=shape.attention_biases)
        self.key_value = nn.Linear(shape.width, 2 * shape.width, bias=False)
        self.output = nn.Linear(shape.width, shape.width, bias=shape.attention_biases)

    def forward(self, states: Tensor, keys_values: Tensor, attend: Attend) -> Tensor:
        dropout = self.dropout if self.training else 0.0
        return self.output(attend(self.query(states), keys_values, self.heads, dropout))


def feed_forward(shape: Architecture) -> nn.Sequential:
    return nn.Sequential(
        nn.LayerNorm(shape.width),
        nn.Linear(shape.width, shape.feed_forward),
        nn.ReLU(),
        nn.Dropout(shape.dropout),
        nn.Linear(shape.feed_forward, shape.width),
    )


class EncoderLayer(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(shape.width)
        self.attention = MultiHeadAttention(shape)
        self.feed_forward = feed_forward(shape)
        self.dropout = nn.Dropout(shape.dropout)

    def forward(self, states: Tensor, attend: Attend) -> Tensor:
        normal = self.norm(states)
        attended = self.attention(normal, self.attention.key_value(normal), attend)
        states = states + self.dropout(attended)
        return states + self.dropout(self.feed_forward(states))


@dataclass
class LayerCache:
    """One decoder layer's keys and values: of the source, and of the target so far."""

    source: Tensor
    target: Tensor | None = None


@dataclass
class DecoderState:
    """All that the decoder needs to go on from where it stopped."""

    source_mask: Tensor
    layers: list[LayerCache]
    position: int = 0

    def keep(self, rows: Tensor) -> None:
        """Go on with these sentences alone."""
        self.source_mask = self.source_mask[rows]
        for cache in self.layers:
            cache.source = cache.source[rows]
            if cache.target is not None:
                cache.target = cache.target[rows]


class DecoderLayer(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.target_norm = nn.LayerNorm(shape.width)
        self.target_attention = MultiHeadAttention(shape)
        self.source_norm = nn.LayerNorm(shape.width)
        self.source_attention = MultiHeadAttention(shape)
        self.feed_forward = feed_forward(shape)
        self.dropout = nn.Dropout(shape.dropout)

    def forward(self, states: Tensor, cache: LayerCache, past: Attend, across: Attend) -> Tensor:
        normal = self.target_norm(states)
        new = self.target_attention.key_value(normal)
        cache.target = new if cache.target is None else torch.cat([cache.target, new], dim=1)
        states = states + self.dropout(self.target_attention(normal, cache.target, past))
        attended = self.source_attention(self.source_norm(states), cache.source, across)
        states = states + self.dropout(attended)
        return states + self.dropout(self.feed_forward(states))


class Transformer(nn.Module):
    def __init__(
        self, shape: Architecture, vocabulary: int, target_vocabulary: int | None = None
    ) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Embedding(vocabulary, shape.width)
        self.dropout = nn.Dropout(shape.dropout)
        self.encoder = nn.ModuleList(EncoderLayer(shape) for _ in range(shape.encoder_layers))
        self.encoder_norm = nn.LayerNorm(shape.width)
        self.decoder = nn.ModuleList(DecoderLayer(shape) for _ in range(shape.decoder_layers))
        self.decoder_norm = nn.LayerNorm(shape.width)
        deviation = shape.width**-0.5
        if shape.initial_weights == "neural-monkey":
            deviation = NEURAL_MONKEY_DEVIATION
            draw_xavier_weights(self)
        nn.init.normal_(self.embedding.weight, std=deviation)
        # Drawn last, so that the encoder starts the same whatever the decoder's vocabulary.
        self.target_embedding = None
        if target_vocabulary:
            self.target_embedding = nn.Embedding(target_vocabulary, shape.width)
            nn.init.normal_(self.target_embedding.weight, std=deviation)

    @property
    def target_table(self) -> Tensor:
        """The embeddings that the decoder reads, and that give its logits."""
        return (self.target_embedding or self.embedding).weight

    @property
    def device(self) -> torch.device:
        return self.embedding.weight.device

    def to_device(self, ids: NDArray[np.int64]) -> Tensor:
        """Put a batch where the model is. The copy to a GPU does not make the CPU wait."""
        tensor = torch.from_numpy(ids)
        tensor = tensor.pin_memory() if self.device.type == "cuda" else tensor
        return tensor.to(self.device, non_blocking=True)

    def embed(self, ids: Tensor, positions: Tensor | None = None) -> Tensor:
        """Embed source ids. `positions` run along their last axis, and from 0 by default."""
        if positions is None:
            positions = torch.arange(ids.shape[-1], device=ids.device)
        return self._add_positions(self.embedding(ids), positions)

    def embed_target(self, ids: Tensor, positions: Tensor) -> Tensor:
        return self._add_positions(functional.embedding(ids, self.target_table), positions)

    def _add_positions(self, embeddings: Tensor, positions: Tensor) -> Tensor:
        width = self.shape.width
        return self.dropout(embeddings * math.sqrt(width) + sinusoids(positions, width))

    def encode(self, states: Tensor, attend: Attend) -> Tensor:
        for layer in self.encoder:
            states = layer(states, attend)
        return self.encoder_norm(states)

    def encoder_attention(self, source: Tensor) -> Tensor:
        """B x layers x H x S x S; rows are output states."""
        record: list[Tensor] = []
        self.encode(self.embed(source), PaddedAttention(real_keys(source), record=record))
        return torch.stack(record, dim=1)

    def source_keys_values(self, memory: Tensor) -> list[Tensor]:
        layers = [layer for layer in self.decoder if isinstance(layer, DecoderLayer)]
        return [layer.source_attention.key_value(memory) for layer in layers]

    def run_decoder(
        self, states: Tensor, caches: list[LayerCache], past: Attend, across: Attend
    ) -> Tensor:
        for layer, cache in zip(self.decoder, caches, strict=True):
            states = layer(states, cache, past, across)
        return self.decoder_norm(states)

    def start_decoding(self, source: Tensor) -> DecoderState:
        mask = real_keys(source)
        memory = self.encode(self.embed(source), PaddedAttention(mask))
        return DecoderState(mask, [LayerCache(each) for each in self.source_keys_values(memory)])

    def decode(self, inputs: Tensor, state: DecoderState) -> Tensor:
        """States for `inputs`, B x T x D. After the first call, T must be 1."""
        start, state.position = state.position, state.position + inputs.shape[1]
        positions = torch.arange(start, state.position, device=inputs.device)
        states = self.embed_target(inputs, positions)
        # After the first call there is one new position, which may see all of the past. Padding
        # comes last in a target, so the causal mask hides it too.
        past = PaddedAttention(causal=start == 0)
        return self.run_decoder(states, state.layers, past, PaddedAttention(state.source_mask))

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """B x T x D: the states that predict each target position from those before it."""
        return self.decode(shift_right(target), self.start_decoding(source))

    def logits(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.target_table)


def draw_xavier_weights(model: nn.Module) -> None:
    """Give every linear layer Xavier-uniform weights and no bias yet, as Neural Monkey does."""
    for name, layer in model.named_modules():
        if isinstance(layer, nn.Linear):
            # There the keys and the values have a square matrix each.
            for matrix in layer.weight.detach().chunk(2 if name.endswith("key_value") else 1):
                nn.init.xavier_uniform_(matrix)
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)


def seeded_transformer(
    shape: Architecture, vocabulary: int, seed: int, target_vocabulary: int | None = None
) -> Transformer:
    """Return an untrained model: where training starts, and the paper's `rand.init`."""
    torch.manual_seed(seed)
    return Transformer(shape, vocabulary, target_vocabulary)


def plain_loss(states: Tensor, table: Tensor, target: Tensor, smoothing: float) -> Tensor:
    """Return the label-smoothed cross-entropy of `states @ table.T`, summed without padding."""
    logits = functional.linear(states.flatten(0, -2), table).float()
    return functional.cross_entropy(
        logits, target.flatten(), ignore_index=PAD, reduction="sum", label_smoothing=smoothing
    )


def padded_loss(
    model: Transformer,
    source: NDArray[np.int64],
    target: NDArray[np.int64],
    smoothing: float,
    dtype: torch.dtype,
) -> Tensor:
    """Return the loss of a batch of sentences x positions. Matrices are multiplied in `dtype`."""
    return device_loss(model, model.to_device(source), model.to_device(target), smoothing, dtype)


def device_loss(
    model: Transformer, source: Tensor, target: Tensor, smoothing: float, dtype: torch.dtype
) -> Tensor:
    """Return the loss of a padded batch that is already on the model's device."""
    with (
        torch.autocast(model.device.type, dtype, enabled=dtype != torch.float32),
        sdpa_kernel(ATTENTION_KERNELS),
    ):
        return plain_loss(model(source, target), model.target_table, target, smoothing)
