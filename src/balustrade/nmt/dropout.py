"""Dropout. On a CPU, torch's own spends a tenth of a training step drawing its random numbers."""

import torch
from torch import Tensor, nn


def dropout_factors(count: int, rate: float) -> Tensor:
    """They follow from torch's random state, which checkpoints hold."""
    from balustrade.nmt.kernels.noise import fill_dropout  # only training pays for loading numba

    factors = torch.empty(count, dtype=torch.float32)
    fill_dropout(factors.numpy(), float(rate), int(torch.randint(1 << 62, ())))
    return factors


class Dropout(nn.Dropout):
    def forward(self, states: Tensor) -> Tensor:
        if not (self.training and self.p):
            return states
        if states.device.type != "cpu":
            return super().forward(states)
        return states * dropout_factors(states.numel(), self.p).view(states.shape).to(states.dtype)
