"""The fast training pass on a CPU. A batch's sentences lie end to end, with no padding."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from balustrade.corpus.subwords import BOS, PAD
from balustrade.nmt import kernels
from balustrade.nmt.kernels import Integers
from balustrade.nmt.model import LayerCache, Transformer, plain_loss
from balustrade.support.kernels import FLOAT32_LANES

# The logits are computed for so many positions at a time.
CHUNK_ROWS = 256
# In 16 bits, a batch is padded to a multiple of so many positions.
ROW_MULTIPLE = 32


def _dropout_factors(count: int, rate: float) -> Tensor:
    """Return `count` factors: 0 at the given rate, and otherwise 1 / (1 - rate).

    They follow from torch's random state, which checkpoints hold.
    """
    factors = torch.empty(count, dtype=torch.float32)
    kernels.fill_dropout(factors.numpy(), float(rate), int(torch.randint(1 << 62, ())))
    return factors


class QuickDropout(nn.Dropout):
    """Dropout whose mask comes from a compiled hash, which is faster than torch's generator."""

    def forward(self, states: Tensor) -> Tensor:
        if not (self.training and self.p):
            return states
        return states * _dropout_factors(states.numel(), self.p).view(states.shape).to(states.dtype)


def use_quick_dropout(model: nn.Module) -> None:
    """Put a `QuickDropout` in the place of each of the model's dropout layers."""
    for module in list(model.modules()):
        for name, child in module.named_children():
            if isinstance(child, nn.Dropout):
                setattr(module, name, QuickDropout(child.p).train(child.training))


class _OutputLoss(torch.autograd.Function):
    """The output layer and its cross-entropy in one step.

    In a small model on a CPU these are most of the cost. The logits of a few positions at a time
    are made, used and turned into gradients, so the whole batch's logits never exist.
    """

    @staticmethod
    def forward(
        ctx: Any, states: Tensor, table: Tensor, gold: Tensor, smoothing: float, dtype: torch.dtype
    ) -> Tensor:
        words, learning = len(table), any(ctx.needs_input_grad)
        if filling := -words % FLOAT32_LANES:
            table = functional.pad(table, (0, 0, 0, filling))
        table_gradient = torch.zeros_like(table)
        table, state_gradients, loss = table.to(dtype), [], 0.0
        chunks = states.to(dtype).split(CHUNK_ROWS)
        for chunk, ids in zip(chunks, gold.split(CHUNK_ROWS), strict=True):
            logits = chunk @ table.T
            bits = logits if dtype == torch.float32 else logits.view(torch.uint16)
            loss += kernels.cross_entropy(bits.numpy(), words, ids.numpy(), PAD, float(smoothing))
            if learning:  # `logits` now holds their gradient
                state_gradients.append(logits @ table)
                if dtype == torch.float32:
                    table_gradient.addmm_(logits.T, chunk)
                else:
                    table_gradient += logits.T @ chunk
        if learning:
            ctx.save_for_backward(torch.cat(state_gradients).float(), table_gradient[:words])
        return torch.tensor(loss, dtype=torch.float32)

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        state_gradient, table_gradient = ctx.saved_tensors
        return state_gradient * scale, table_gradient * scale, None, None, None


def fused_loss(
    states: Tensor, table: Tensor, target: Tensor, smoothing: float, dtype: torch.dtype
) -> Tensor:
    """Return the summed cross-entropy as `plain_loss` does, for states of positions x width."""
    if not torch.is_grad_enabled():
        states, table = states.detach(), table.detach()
    return _OutputLoss.apply(states, table, target, smoothing, dtype)


@dataclass(frozen=True)
class Packed:
    """One side of a batch, with its sentences end to end."""

    ids: Integers
    positions: Integers
    starts: Integers
    """Where each sentence starts, and where the last one ends."""

    @classmethod
    def of(cls, padded: Integers, multiple: int = 0) -> Self:
        """Pack a batch. With `multiple`, a sentence of PAD fills it up to a multiple of that.

        oneDNN compiles a 16-bit matrix multiplication for each size, so there must be few sizes.
        """
        real = padded != PAD
        ids, lengths = padded[real], real.sum(axis=1)
        if multiple:
            lengths = np.append(lengths, multiple - len(ids) % multiple)
            ids = np.append(ids, np.full(lengths[-1], PAD))
        starts = np.append(0, lengths.cumsum())
        return cls(ids, np.arange(len(ids)) - starts[:-1].repeat(lengths), starts)


@dataclass(frozen=True)
class PackedAttention:
    """Each sentence of queries attends to its own sentence of keys."""

    query_starts: Integers
    key_starts: Integers
    causal: bool = False

    def __call__(self, queries: Tensor, keys_values: Tensor, heads: int, dropout: float) -> Tensor:
        mixed: Tensor = _Attend.apply(queries.float(), keys_values.float(), self, heads, dropout)
        return mixed


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        queries: Tensor,
        keys_values: Tensor,
        layout: PackedAttention,
        heads: int,
        dropout: float,
    ) -> Tensor:
        starts = layout.query_starts, layout.key_starts
        weights = np.empty(kernels.weight_count(*starts, heads), np.float32)
        keep = _dropout_factors(len(weights), dropout).numpy() if dropout else weights[:0]
        inputs = queries.detach().numpy(), keys_values.detach().numpy(), *starts, heads
        mixed = torch.empty_like(queries)
        kernels.attend(*inputs, layout.causal, keep, weights, mixed.numpy())
        ctx.inputs = *inputs, keep, weights
        return mixed

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inputs = ctx.inputs
        queries, keys_values = torch.empty(inputs[0].shape), torch.empty(inputs[1].shape)
        gradients = [each.numpy() for each in (gradient.contiguous(), queries, keys_values)]
        kernels.attend_backward(*inputs, *gradients)
        return queries, keys_values, None, None, None


def packed_states(model: Transformer, source: Packed, target: Packed) -> Tensor:
    """Return what `model(source, target)` gives for the real positions, as rows."""
    states = model.embed(torch.from_numpy(source.ids), torch.from_numpy(source.positions))
    memory = model.encode(states, PackedAttention(source.starts, source.starts))
    shifted = np.where(target.positions == 0, BOS, np.roll(target.ids, 1))
    states = model.embed_target(torch.from_numpy(shifted), torch.from_numpy(target.positions))
    past = PackedAttention(target.starts, target.starts, causal=True)
    across = PackedAttention(target.starts, source.starts)
    caches = [LayerCache(each) for each in model.source_keys_values(memory)]
    return model.run_decoder(states, caches, past, across)


def packed_loss(
    model: Transformer, source: Integers, target: Integers, smoothing: float, dtype: torch.dtype
) -> Tensor:
    """Return a batch's loss as `padded_loss` does, but without computing on its padding."""
    half_precision = dtype != torch.float32
    sides = [Packed.of(side, ROW_MULTIPLE if half_precision else 0) for side in (source, target)]
    gold = torch.from_numpy(sides[1].ids)
    with torch.autocast("cpu", dtype, enabled=half_precision):
        states = packed_states(model, *sides)
        if dtype == torch.float16:
            # Its gradients need the loss scale, which comes only with the backward pass.
            return plain_loss(states, model.target_table, gold, smoothing)
        return fused_loss(states, model.target_table, gold, smoothing, dtype)
