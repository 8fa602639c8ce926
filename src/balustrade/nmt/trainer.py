"""One step of training, and all the state that the next step depends on."""

import math
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from balustrade.nmt.batches import Bitext, Indices, sorted_batches
from balustrade.nmt.loss import output_loss
from balustrade.nmt.model import Transformer
from balustrade.nmt.settings import Recipe

DEVELOPMENT_BATCH_TOKENS = 2048


def learning_rate(recipe: Recipe, step: int, steps: int) -> float:
    """The rate at `step`, counted from 1: a linear rise, then flat or a linear fall to nothing."""
    if step <= recipe.warmup_steps:
        return recipe.learning_rate * step / recipe.warmup_steps
    if recipe.decay == "linear":
        return recipe.learning_rate * (steps - step + 1) / (steps - recipe.warmup_steps)
    return recipe.learning_rate


def compute_type(precision: str, device: torch.device) -> torch.dtype:
    """The type of matrix products. Weights and the optimiser's state are always float32."""
    if precision != "auto":
        dtype: torch.dtype = getattr(torch, precision)
        return dtype
    if device.type != "cuda":
        return torch.float32
    native = torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float16


class Trainer:
    """Trains a model on the device that it is on.

    `step` fixes both the schedule and the place in the data, so neither has state of its own.
    """

    def __init__(self, model: Transformer, recipe: Recipe, steps: int) -> None:
        self.model, self.recipe, self.steps = model, recipe, steps
        self.device = model.device
        self.dtype = compute_type(recipe.precision, self.device)
        self.optimiser = torch.optim.Adam(
            model.parameters(), betas=recipe.adam_betas, eps=recipe.adam_epsilon, fused=True
        )
        self.scaler = torch.GradScaler(self.device.type, enabled=self.dtype == torch.float16)
        self.step = 0
        self.curve: list[dict[str, float]] = []
        # Since the last point on the curve.
        self._loss_sum, self._tokens = torch.zeros((), device=self.device), 0

    def update(self, data: Bitext, batch: Indices) -> None:
        """One step. Nothing here reads a value back, so the CPU never waits for a GPU."""
        self.step += 1
        self.optimiser.param_groups[0]["lr"] = learning_rate(self.recipe, self.step, self.steps)
        if not self.model.training:
            self.model.train()
        loss = self._loss(data, batch, self.recipe.label_smoothing)
        tokens = int(data.target.lengths[batch].sum())
        self.scaler.scale(loss / tokens).backward()
        self.scaler.unscale_(self.optimiser)
        parameters = self.optimiser.param_groups[0]["params"]
        torch.nn.utils.clip_grad_norm_(parameters, self.recipe.clip_norm, foreach=True)
        self.scaler.step(self.optimiser)
        self.scaler.update()
        self.optimiser.zero_grad()
        self._loss_sum += loss.detach()
        self._tokens += tokens

    def recent_loss(self) -> float:
        """The mean training loss since the last point on the curve."""
        return self._loss_sum.item() / self._tokens

    @torch.no_grad()
    def add_point(self, development: Bitext, epoch: float) -> dict[str, float]:
        """Extend the curve. The development loss has no smoothing or dropout; both are in nats."""
        self.model.eval()
        batches = sorted_batches(development.lengths, DEVELOPMENT_BATCH_TOKENS)
        total = sum(self._loss(development, batch, 0.0).item() for batch in batches)
        point = {"step": self.step, "epoch": epoch, "loss": self.recent_loss()}
        point["development_loss"] = total / int(development.target.lengths.sum())
        self.curve.append(point)
        self._loss_sum, self._tokens = torch.zeros_like(self._loss_sum), 0
        return point

    @torch.no_grad()
    def has_diverged(self) -> bool:
        total = sum((weights.sum() for weights in self.model.parameters()), self._loss_sum)
        latest = self.curve[-1].values() if self.curve else ()
        return not all(map(math.isfinite, [total.item(), *latest]))

    def state(self) -> dict[str, Any]:
        random = {"cpu": torch.get_rng_state()}
        if self.device.type == "cuda":
            random["cuda"] = torch.cuda.get_rng_state(self.device)
        return {
            "step": self.step,
            "weights": self.model.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "scaler": self.scaler.state_dict(),
            "random": random,
            "curve": self.curve,
            "loss_sum": self._loss_sum,
            "tokens": self._tokens,
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        """The state may come from another kind of device, as when a job lands on another node."""
        self.step, self.curve = state["step"], state["curve"]
        self._loss_sum, self._tokens = state["loss_sum"].to(self.device), state["tokens"]
        self.model.load_state_dict(state["weights"])
        self.optimiser.load_state_dict(state["optimiser"])
        if state["scaler"]:
            self.scaler.load_state_dict(state["scaler"])
        torch.set_rng_state(state["random"]["cpu"])
        if self.device.type == "cuda" and "cuda" in state["random"]:
            torch.cuda.set_rng_state(state["random"]["cuda"], self.device)

    def _loss(self, data: Bitext, batch: Indices, smoothing: float) -> Tensor:
        source = self.model.to_device(data.source.padded(batch))
        target = self.model.to_device(data.target.padded(batch))
        with torch.autocast(self.device.type, self.dtype, enabled=self.dtype != torch.float32):
            states = self.model(source, target)
            return output_loss(states, self.model.embedding.weight, target, smoothing)
