"""The training loop."""

import ctypes
import logging
import math
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice

import torch
from torch import Tensor

from balustrade.errors import BalustradeError
from balustrade.nmt.batches import Bitext, Indices, epoch_batches, sorted_batches
from balustrade.nmt.loss import output_loss
from balustrade.nmt.model import Transformer
from balustrade.nmt.settings import Recipe

log = logging.getLogger(__name__)

# How often a run measures its development loss, and how long it may go without a word.
EVALUATIONS = 5
PROGRESS_SECONDS = 15
DEVELOPMENT_BATCH_TOKENS = 2048

# A point on the training curve.
Point = dict[str, float]


def train(model: Transformer, data: Bitext, development: Bitext, recipe: Recipe) -> list[Point]:
    """Train `model` in place, and return its training curve."""
    _keep_freed_memory()
    too_long = int((data.lengths > recipe.max_length).sum())
    if too_long == len(data.source):
        raise BalustradeError(
            f"no training pair is within `training.max_length` ({recipe.max_length}); "
            f"the shortest has {data.lengths.min()} subwords"
        )
    per_epoch = len(epoch_batches(data, recipe, 0))
    steps = max(1, round(recipe.epochs * per_epoch))
    log.info(
        "%d steps on %d pairs; skipping %d over %d subwords",
        *(steps, len(data.source) - too_long, too_long, recipe.max_length),
    )
    optimiser = torch.optim.Adam(
        model.parameters(), betas=recipe.adam_betas, eps=recipe.adam_epsilon, fused=True
    )
    curve: list[Point] = []
    loss_sum, tokens = torch.zeros(()), 0
    started = reported = time.monotonic()
    for step, batch in enumerate(islice(_batches(data, recipe), steps), 1):
        model.train()
        optimiser.param_groups[0]["lr"] = learning_rate(recipe, step, steps)
        loss, size = _loss(model, data, batch, recipe.label_smoothing)
        (loss / size).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), recipe.clip_norm, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        loss_sum += loss.detach()
        tokens += size

        evaluating = step * EVALUATIONS // steps > (step - 1) * EVALUATIONS // steps
        if not evaluating and time.monotonic() - reported < PROGRESS_SECONDS:
            continue
        point = {"step": step, "epoch": step / per_epoch, "loss": loss_sum.item() / tokens}
        if evaluating:
            point["development_loss"] = development_loss(model, development)
            curve.append(point)
            loss_sum, tokens = torch.zeros(()), 0
        reported = time.monotonic()
        _report(point, steps, (reported - started) / step)
    model.eval()
    return curve


def learning_rate(recipe: Recipe, step: int, steps: int) -> float:
    """The rate at `step`, counted from 1: a linear rise, then flat or a linear fall to nothing."""
    if step <= recipe.warmup_steps:
        return recipe.learning_rate * step / recipe.warmup_steps
    if recipe.decay == "linear":
        return recipe.learning_rate * (steps - step + 1) / (steps - recipe.warmup_steps)
    return recipe.learning_rate


@torch.no_grad()
def development_loss(model: Transformer, data: Bitext) -> float:
    """Cross-entropy in nats for each target subword, without smoothing or dropout."""
    model.eval()
    batches = sorted_batches(data.lengths, DEVELOPMENT_BATCH_TOKENS)
    total = sum(_loss(model, data, batch, 0.0)[0].item() for batch in batches)
    return total / int(data.target.lengths.sum())


def _batches(data: Bitext, recipe: Recipe) -> Iterator[Indices]:
    for epoch in count():
        yield from epoch_batches(data, recipe, epoch)


def _loss(model: Transformer, data: Bitext, batch: Indices, smoothing: float) -> tuple[Tensor, int]:
    source = torch.from_numpy(data.source.padded(batch))
    target = torch.from_numpy(data.target.padded(batch))
    loss = output_loss(model(source, target), model.embedding.weight, target, smoothing)
    return loss, int(data.target.lengths[batch].sum())


def _report(point: Point, steps: int, seconds_a_step: float) -> None:
    step = int(point["step"])
    if not all(map(math.isfinite, point.values())):
        raise BalustradeError(
            f"training diverged by step {step}: the loss is not finite. "
            "Lower `training.learning_rate`, or raise `training.warmup_steps`."
        )
    text = f"step {step}/{steps} ({step / steps:.0%})  loss {point['loss']:.2f}"
    if "development_loss" in point:
        text += f"  development loss {point['development_loss']:.2f}"
    log.info("%s  %.0f s left", text, seconds_a_step * (steps - step))


def _keep_freed_memory() -> None:
    """Stop glibc from handing each large tensor back to the kernel, and faulting it in again."""
    trim_threshold, mmap_threshold = -1, -3
    with suppress(OSError, AttributeError, TypeError):  # another C library
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 1 << 30)
        mallopt(mmap_threshold, 1 << 25)
