"""The output layer and its cross-entropy in one step.

In a small model on a CPU these are most of the cost, chiefly in moving logits through memory. Here
the logits of a few positions at a time are made, used and turned into gradients while in cache.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from balustrade.corpus.subwords import PAD

CHUNK_LOGITS = 1 << 20
MIN_CHUNK_ROWS = 256


class _OutputLoss(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, states: Tensor, table: Tensor, gold: Tensor, smoothing: float) -> Tensor:
        # The smoothed target is 1 - smoothing on the gold subword plus smoothing / V on each.
        # Its part in the loss and gradients is linear, and needs no logits.
        expected = (1 - smoothing) * table[gold] + smoothing * table.mean(dim=0)
        loss = -(states * expected).sum()
        state_gradient = -expected
        table_gradient = (-smoothing / len(table) * states.sum(dim=0)).repeat(len(table), 1)
        table_gradient.index_add_(0, gold, states, alpha=smoothing - 1)

        rows = max(MIN_CHUNK_ROWS, CHUNK_LOGITS // len(table))
        for chunk, gradient in zip(states.split(rows), state_gradient.split(rows), strict=True):
            logits = chunk @ table.T
            peak = logits.amax(dim=1, keepdim=True)
            powers = logits.sub_(peak).exp_()
            total = powers.sum(dim=1, keepdim=True)
            loss += (peak + total.log()).sum()
            gradient.addcdiv_(powers @ table, total)
            table_gradient.addmm_(powers.T, chunk / total)
        ctx.save_for_backward(state_gradient, table_gradient)
        return loss

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor, Tensor, None, None]:
        state_gradient, table_gradient = ctx.saved_tensors
        return state_gradient * scale, table_gradient * scale, None, None


def output_loss(states: Tensor, table: Tensor, target: Tensor, smoothing: float) -> Tensor:
    """The label-smoothed cross-entropy of `states @ table.T`, summed over all but padding."""
    if states.device.type != "cpu" or torch.is_autocast_enabled("cpu"):
        # Picking out the real positions would wait for the GPU, and 16-bit gradients need the
        # loss scale, which comes only with the backward pass.
        logits = functional.linear(states.flatten(0, 1), table).float()
        return functional.cross_entropy(
            logits, target.flatten(), ignore_index=PAD, reduction="sum", label_smoothing=smoothing
        )
    real = target != PAD
    return _OutputLoss.apply(states[real], table, target[real], smoothing)
