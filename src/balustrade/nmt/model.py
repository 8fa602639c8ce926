"""An encoder-decoder Transformer with sinusoidal positions and one tied embedding table.

Each sublayer normalises its input (pre-norm). In shapes, B is the batch, S and T the source and
target lengths, H the heads and D the width.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from balustrade.corpus.subwords import BOS, PAD
from balustrade.nmt.settings import Architecture


def sinusoids(start: int, length: int, width: int, device: torch.device) -> Tensor:
    """The encodings of `length` positions from `start`: sines and cosines, interleaved."""
    positions = torch.arange(start, start + length, device=device)
    rates = 10_000 ** -(torch.arange(0, width, 2, device=device) / width)
    angles = positions[:, None] * rates
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)[:, :width]


def shift_right(target: Tensor) -> Tensor:
    """The decoder's input: BOS, then the target without its last position."""
    return functional.pad(target[:, :-1], (1, 0), value=BOS)


class MultiHeadAttention(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.heads, self.dropout = shape.heads, shape.dropout
        self.query = nn.Linear(shape.width, shape.width)
        self.key_value = nn.Linear(shape.width, 2 * shape.width, bias=False)
        self.output = nn.Linear(shape.width, shape.width)

    def keys_and_values(self, states: Tensor) -> tuple[Tensor, Tensor]:
        keys, values = self.key_value(states).chunk(2, dim=-1)
        return self._split(keys), self._split(values)

    def weights(self, states: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
        """The attention itself, B x H x T x S, which the fused path in `forward` never forms."""
        scores = self._split(self.query(states)) @ keys.mT / math.sqrt(keys.shape[-1])
        return scores.masked_fill(~mask, -math.inf).softmax(dim=-1)

    def forward(
        self,
        states: Tensor,
        keys: Tensor,
        values: Tensor,
        mask: Tensor | None,
        causal: bool = False,
    ) -> Tensor:
        dropout = self.dropout if self.training else 0.0
        queries = self._split(self.query(states))
        mixed = functional.scaled_dot_product_attention(
            queries, keys, values, mask, dropout, is_causal=causal
        )
        return self.output(mixed.transpose(1, 2).flatten(2))

    def _split(self, states: Tensor) -> Tensor:
        """B x T x D to B x H x T x D/H."""
        return states.unflatten(-1, (self.heads, -1)).transpose(1, 2)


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

    def forward(self, states: Tensor, mask: Tensor, record: list[Tensor] | None) -> Tensor:
        normal = self.norm(states)
        keys, values = self.attention.keys_and_values(normal)
        if record is not None:
            record.append(self.attention.weights(normal, keys, mask))
        states = states + self.dropout(self.attention(normal, keys, values, mask))
        return states + self.dropout(self.feed_forward(states))


@dataclass
class LayerCache:
    """One decoder layer's keys and values: of the source, and of the target so far."""

    source: tuple[Tensor, Tensor]
    target: tuple[Tensor, Tensor] | None = None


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
            cache.source = cache.source[0][rows], cache.source[1][rows]
            if cache.target is not None:
                cache.target = cache.target[0][rows], cache.target[1][rows]


class DecoderLayer(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.target_norm = nn.LayerNorm(shape.width)
        self.target_attention = MultiHeadAttention(shape)
        self.source_norm = nn.LayerNorm(shape.width)
        self.source_attention = MultiHeadAttention(shape)
        self.feed_forward = feed_forward(shape)
        self.dropout = nn.Dropout(shape.dropout)

    def forward(self, states: Tensor, cache: LayerCache, source_mask: Tensor) -> Tensor:
        normal = self.target_norm(states)
        keys, values = self.target_attention.keys_and_values(normal)
        past = cache.target
        if past is not None:
            keys, values = torch.cat([past[0], keys], dim=2), torch.cat([past[1], values], dim=2)
        cache.target = keys, values
        # After the first call there is one new position, which may see all of the past. Padding
        # comes last in a target, so the causal mask hides it too.
        attended = self.target_attention(normal, keys, values, None, causal=past is None)
        states = states + self.dropout(attended)
        attended = self.source_attention(self.source_norm(states), *cache.source, source_mask)
        states = states + self.dropout(attended)
        return states + self.dropout(self.feed_forward(states))


class Transformer(nn.Module):
    def __init__(self, shape: Architecture, vocabulary: int) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Embedding(vocabulary, shape.width)
        self.dropout = nn.Dropout(shape.dropout)
        self.encoder = nn.ModuleList(EncoderLayer(shape) for _ in range(shape.encoder_layers))
        self.encoder_norm = nn.LayerNorm(shape.width)
        self.decoder = nn.ModuleList(DecoderLayer(shape) for _ in range(shape.decoder_layers))
        self.decoder_norm = nn.LayerNorm(shape.width)
        nn.init.normal_(self.embedding.weight, std=shape.width**-0.5)

    @property
    def device(self) -> torch.device:
        return self.embedding.weight.device

    def to_device(self, ids: NDArray[np.int64]) -> Tensor:
        """A batch where the model is. The copy to a GPU does not make the CPU wait."""
        tensor = torch.from_numpy(ids)
        tensor = tensor.pin_memory() if self.device.type == "cuda" else tensor
        return tensor.to(self.device, non_blocking=True)

    def embed(self, ids: Tensor, start: int = 0) -> Tensor:
        width = self.shape.width
        positions = sinusoids(start, ids.shape[1], width, ids.device)
        return self.dropout(self.embedding(ids) * math.sqrt(width) + positions)

    def encode(self, source: Tensor, record: list[Tensor] | None = None) -> tuple[Tensor, Tensor]:
        """The source's states, B x S x D, and the mask that hides its padding, B x 1 x 1 x S."""
        mask = (source != PAD)[:, None, None, :]
        states = self.embed(source)
        for layer in self.encoder:
            states = layer(states, mask, record)
        return self.encoder_norm(states), mask

    def encoder_attention(self, source: Tensor) -> Tensor:
        """B x layers x H x S x S; rows are output states."""
        record: list[Tensor] = []
        self.encode(source, record)
        return torch.stack(record, dim=1)

    def start_decoding(self, source: Tensor) -> DecoderState:
        memory, mask = self.encode(source)
        layers = [layer for layer in self.decoder if isinstance(layer, DecoderLayer)]
        caches = [LayerCache(layer.source_attention.keys_and_values(memory)) for layer in layers]
        return DecoderState(mask, caches)

    def decode(self, inputs: Tensor, state: DecoderState) -> Tensor:
        """States for `inputs`, B x T x D. After the first call, T must be 1."""
        states = self.embed(inputs, state.position)
        state.position += inputs.shape[1]
        for layer, cache in zip(self.decoder, state.layers, strict=True):
            states = layer(states, cache, state.source_mask)
        return self.decoder_norm(states)

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """B x T x D: the states that predict each target position from those before it."""
        return self.decode(shift_right(target), self.start_decoding(source))

    def logits(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.embedding.weight)


def seeded_transformer(shape: Architecture, vocabulary: int, seed: int) -> Transformer:
    """An untrained model: where training starts, and the paper's `rand.init`."""
    torch.manual_seed(seed)
    return Transformer(shape, vocabulary)
