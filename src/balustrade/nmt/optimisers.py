"""Adam, and Muon (Jordan et al., 2024) for the layers' matrices, stepped as one optimiser."""

from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from balustrade.nmt.settings import Recipe

MOMENTUM = 0.9
# Each step maps a singular value s to a s + b s^3 + c s^5.
NEWTON_SCHULZ = [(3.4445, -4.775, 2.0315)] * 4


def orthogonalise(matrices: Tensor) -> Tensor:
    """Bring the singular values near 1, for each matrix of a stack."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    x = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-7)
    for a, b, c in NEWTON_SCHULZ:
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    """Momentum whose singular values are all brought near 1.

    Matrices of one shape form a group, and are stepped together. torch's own Muon takes one matrix
    at a time, and computes in bfloat16, which many CPUs only emulate.
    """

    found_inf: Tensor | None = None
    """If this holds 1, a gradient has overflowed, and a step changes nothing."""

    def __init__(self, matrices: Iterable[Tensor], dtype: torch.dtype) -> None:
        by_shape: dict[torch.Size, list[Tensor]] = {}
        for matrix in matrices:
            by_shape.setdefault(matrix.shape, []).append(matrix)
        super().__init__([{"params": group} for group in by_shape.values()], {"lr": 0.0})
        self._dtype = torch.bfloat16 if dtype == torch.bfloat16 else torch.float32

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        # Masks take the place of an `if`, which would make the CPU wait for a GPU.
        overflowed = None if self.found_inf is None else self.found_inf.bool()
        for group in self.param_groups:
            matrices = group["params"]
            gradients = torch.stack([matrix.grad for matrix in matrices])
            state = self.state[matrices[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            if overflowed is not None:
                gradients = torch.where(overflowed, state["momentum"], gradients)
            momentum = state["momentum"].lerp_(gradients, 1 - MOMENTUM)
            updates = orthogonalise(gradients.lerp_(momentum, MOMENTUM).to(self._dtype)).float()
            if overflowed is not None:
                updates.masked_fill_(overflowed, 0)
            rows, columns = matrices[0].shape
            rate = group["lr"] * max(1, rows / columns) ** 0.5
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.add_(update, alpha=-rate)


class Optimisers:
    """To torch's `GradScaler` this is one optimiser, so an overflow anywhere skips the whole step.

    The scaler would judge two optimisers apart, though clipping carries one's NaN to the other.
    """

    # With this, the scaler does not wait to learn of an overflow. It sets the tensor `found_inf`
    # for the length of a step, as it does on torch's fused Adam.
    _step_supports_amp_scaling = True

    def __init__(self, model: nn.Module, recipe: Recipe, dtype: torch.dtype) -> None:
        matrices = []
        if recipe.optimiser == "muon":
            matrices = [each.weight for each in model.modules() if isinstance(each, nn.Linear)]
        others = [each for each in model.parameters() if not any(each is m for m in matrices)]
        adam = torch.optim.Adam(
            others, betas=recipe.adam_betas, eps=recipe.adam_epsilon, fused=True
        )
        # By their names in a checkpoint.
        self._named: dict[str, Any] = {"optimiser": adam}
        if matrices:
            self._named["muon"] = Muon(matrices, dtype)
        self._peak_rates = {"optimiser": recipe.learning_rate, "muon": recipe.muon_rate}

    @property
    def param_groups(self) -> list[dict[str, Any]]:
        return [group for each in self._named.values() for group in each.param_groups]

    def step(self, rate_share: float) -> None:
        """Update the weights, at this share of each optimiser's peak rate."""
        for name, optimiser in self._named.items():
            for group in optimiser.param_groups:
                group["lr"] = self._peak_rates[name] * rate_share
            optimiser.found_inf = getattr(self, "found_inf", None)
            optimiser.step()

    def state(self) -> dict[str, Any]:
        return {name: optimiser.state_dict() for name, optimiser in self._named.items()}

    def restore(self, state: Mapping[str, Any]) -> None:
        for name, optimiser in self._named.items():
            optimiser.load_state_dict(state[name])
