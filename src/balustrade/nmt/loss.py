"""A batch's loss in plain torch. A GPU trains with it, and tests check `cpu.py` against it."""

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from balustrade.corpus.subwords import PAD
from balustrade.nmt.batches import Indices
from balustrade.nmt.model import Transformer

# All but cuDNN's, which torch prefers on some cards. It plans anew for each shape of batch.
ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def plain_loss(states: Tensor, table: Tensor, target: Tensor, smoothing: float) -> Tensor:
    """Return the label-smoothed cross-entropy of `states @ table.T`, summed without padding."""
    logits = functional.linear(states.flatten(0, -2), table).float()
    return functional.cross_entropy(
        logits, target.flatten(), ignore_index=PAD, reduction="sum", label_smoothing=smoothing
    )


def padded_loss(
    model: Transformer, source: Indices, target: Indices, smoothing: float, dtype: torch.dtype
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
