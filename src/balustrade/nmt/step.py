"""One step of training, and all the state that the next step depends on."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from balustrade.corpus.subwords import PAD
from balustrade.nmt.batches import Bitext, Indices, sorted_batches
from balustrade.nmt.cpu import packed_loss, use_quick_dropout
from balustrade.nmt.model import Transformer, device_loss, padded_loss
from balustrade.nmt.optimisers import Optimisers
from balustrade.nmt.settings import Recipe

DEVELOPMENT_BATCH_TOKENS = 2048


# From a source and a target: the loss to report, and the one to differentiate.
Losses = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]


def rate_share(recipe: Recipe, step: int, steps: int) -> float:
    """Return the share of the peak rate at `step`, from 1 on. It rises, then stays or falls."""
    if step <= recipe.warmup_steps:
        return step / recipe.warmup_steps
    if recipe.decay == "linear":
        return (steps - step + 1) / (steps - recipe.warmup_steps)
    return 1.0


def clip_gradients(weights: Sequence[Tensor], recipe: Recipe) -> None:
    """Scale the gradient down to the recipe's norm: all of it together, or each tensor's alone."""
    if recipe.clip_by == "model":
        torch.nn.utils.clip_grad_norm_(weights, recipe.clip_norm, foreach=True)
        return
    gradients = [each.grad for each in weights if each.grad is not None]
    scales = (recipe.clip_norm / torch.stack(torch._foreach_norm(gradients))).clamp(max=1)
    torch._foreach_mul_(gradients, scales.unbind())


def cpu_has_bfloat16() -> bool:
    """Whether the processor has bfloat16 instructions. Without them torch emulates it, slowly."""
    if not hasattr(torch.cpu, "get_capabilities"):  # an older torch cannot say
        return False
    native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return bool(native) and torch.backends.mkldnn.is_available()


def compute_type(precision: str, device: torch.device) -> torch.dtype:
    """Return the type for matrix multiplication. Weights and optimiser state stay float32."""
    if precision != "auto":
        dtype: torch.dtype = getattr(torch, precision)
        return dtype
    if device.type != "cuda":
        return torch.bfloat16 if cpu_has_bfloat16() else torch.float32
    native = torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float16


class Trainer:
    """Trains a model on the device that it is on.

    `step` fixes both the schedule and the place in the data, so neither has state of its own.
    Without `graphs`, a GPU launches each kernel separately, which is slower.
    """

    def __init__(self, model: Transformer, recipe: Recipe, steps: int, graphs: bool = True) -> None:
        self.model, self.recipe, self.steps = model, recipe, steps
        self.device = model.device
        self.dtype = compute_type(recipe.precision, self.device)
        self._batch_loss = padded_loss
        if self.device.type == "cpu" and recipe.cpu_kernels:
            self._batch_loss = packed_loss
            use_quick_dropout(model)
        self._weights = list(model.parameters())
        self._graphed = None
        if self.device.type == "cuda" and graphs:
            self._graphed = _GraphedBackward(self._weights)
        self._optimisers: Any = Optimisers(model, recipe, self.dtype)
        self.scaler = torch.GradScaler(self.device.type, enabled=self.dtype == torch.float16)
        self.step = 0
        self.curve: list[dict[str, float]] = []
        # Since the last point on the curve.
        self._loss_sum, self._tokens = torch.zeros((), device=self.device), 0

    def update(self, data: Bitext, batch: Indices) -> None:
        """Take one step. Nothing here reads a value back, so the CPU need not wait for a GPU."""
        self.step += 1
        if not self.model.training:
            self.model.train()
        tokens = int(data.target.lengths[batch].sum())
        if self._graphed:
            sides = (
                self.model.to_device(side.padded(batch)) for side in (data.source, data.target)
            )
            loss = self._graphed.run(self._losses_on_device, *sides)
        else:
            loss = self._loss(data, batch, self.recipe.label_smoothing)
            self.scaler.scale(loss / tokens).backward()
        self.scaler.unscale_(self._optimisers)
        clip_gradients(self._weights, self.recipe)
        self.scaler.step(self._optimisers, rate_share(self.recipe, self.step, self.steps))
        self.scaler.update()
        for weights in self._weights:
            weights.grad = None
        self._loss_sum += loss.detach()
        self._tokens += tokens

    def recent_loss(self) -> float:
        """Return the mean training loss since the last point on the curve."""
        return self._loss_sum.item() / self._tokens

    @torch.no_grad()
    def development_loss(self, development: Bitext) -> float:
        """Return the loss for each subword, in nats, without smoothing or dropout."""
        self.model.eval()
        batches = sorted_batches(development.lengths, DEVELOPMENT_BATCH_TOKENS)
        total = sum(self._loss(development, batch, 0.0).item() for batch in batches)
        return total / max(
            1, sum(int(development.target.lengths[batch].sum()) for batch in batches)
        )

    def add_point(self, development: Bitext, epoch: float) -> dict[str, float]:
        """Measure the development loss, and add a point to the training curve."""
        point = {"step": self.step, "epoch": epoch, "loss": self.recent_loss()}
        point["development_loss"] = self.development_loss(development)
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
            **self._optimisers.state(),
            "scaler": self.scaler.state_dict(),
            "random": random,
            "curve": self.curve,
            "loss_sum": self._loss_sum,
            "tokens": self._tokens,
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        """Go on from a state, which may come from another kind of device."""
        self.step, self.curve = state["step"], state["curve"]
        self._loss_sum, self._tokens = state["loss_sum"].to(self.device), state["tokens"]
        self.model.load_state_dict(state["weights"])
        self._optimisers.restore(state)
        if state["scaler"]:
            self.scaler.load_state_dict(state["scaler"])
        torch.set_rng_state(state["random"]["cpu"])
        if self.device.type == "cuda" and "cuda" in state["random"]:
            torch.cuda.set_rng_state(state["random"]["cuda"], self.device)

    def _loss(self, data: Bitext, batch: Indices, smoothing: float) -> Tensor:
        source, target = data.source.padded(batch), data.target.padded(batch)
        return self._batch_loss(self.model, source, target, smoothing, self.dtype)

    def _losses_on_device(self, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """Return the summed loss, and the scaled mean. A graph must count the subwords itself."""
        loss = device_loss(self.model, source, target, self.recipe.label_smoothing, self.dtype)
        return loss, self.scaler.scale(loss / (target != PAD).sum())


@dataclass(frozen=True)
class _Recording:
    """A graph, with the tensors that it reads and writes."""

    graph: "torch.cuda.CUDAGraph"
    source: Tensor
    target: Tensor
    loss: Tensor


class _GraphedBackward:
    """Replays the forward and backward pass as a CUDA graph.

    The paper's batches are so small that a GPU runs their kernels faster than Python can launch
    them. A graph records the launches once for a shape of batch, and then makes them in one call.
    """

    def __init__(self, weights: Sequence[Tensor]) -> None:
        self._weights = weights
        self._gradients = [torch.zeros_like(each) for each in weights]
        self._stream = torch.cuda.Stream(weights[0].device)
        self._recordings: dict[tuple[torch.Size, torch.Size], _Recording] = {}
        self._pool = torch.cuda.graph_pool_handle()
        self._largest = 0

    def run(self, losses: Losses, source: Tensor, target: Tensor) -> Tensor:
        """Set each weight's gradient, and return the loss, which holds until the next call.

        Only a batch of a new shape calls `losses`, and waits for the GPU.
        """
        shapes = source.shape, target.shape
        if shapes not in self._recordings:
            self._grow_pool(losses, source, target)
            self._recordings[shapes] = self._record(losses, source, target)
        recording = self._recordings[shapes]
        recording.source.copy_(source)
        recording.target.copy_(target)
        recording.graph.replay()
        for weights, gradient in zip(self._weights, self._gradients, strict=True):
            weights.grad = gradient
        return recording.loss

    def _grow_pool(self, losses: Losses, source: Tensor, target: Tensor) -> None:
        """Start afresh at the largest batch so far, so that all graphs fit into its memory."""
        if target.numel() <= self._largest:
            return
        self._largest = target.numel()
        self._recordings.clear()
        self._pool = torch.cuda.graph_pool_handle()
        torch.cuda.synchronize()
        torch.cuda.empty_cache()
        # CUDA's libraries cannot start up inside a recording, so this pass runs without one.
        with torch.cuda.stream(self._stream), torch.random.fork_rng([source.device]):
            self._backward(losses, source, target)

    def _record(self, losses: Losses, source: Tensor, target: Tensor) -> _Recording:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self._pool, self._stream):
            loss = self._backward(losses, source, target)
        return _Recording(graph, source, target, loss)

    def _backward(self, losses: Losses, source: Tensor, target: Tensor) -> Tensor:
        loss, objective = losses(source, target)
        torch._foreach_copy_(self._gradients, torch.autograd.grad(objective, self._weights))
        return loss.detach()
