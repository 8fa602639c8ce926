"""Trains a translator: the loop, with its development loss, checkpoints and clean stops."""

import ctypes
import logging
import signal
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import timedelta
from itertools import count, islice
from pathlib import Path

import torch

from balustrade.corpus.subwords import EncodedSentences, Subwords
from balustrade.corpus.tokenise import load_truecasers
from balustrade.nmt.batches import MAX_EVALUATION_LENGTH, Bitext, Indices, epoch_batches
from balustrade.nmt.checkpoints import Checkpoints
from balustrade.nmt.model import Transformer, seeded_transformer
from balustrade.nmt.settings import Architecture, Recipe, training_keys
from balustrade.nmt.step import Trainer
from balustrade.nmt.translator import Translator
from balustrade.support.errors import BalustradeError, StoppedError
from balustrade.support.files import StrPath, write_lines

log = logging.getLogger(__name__)

# A run measures its development loss once an epoch, but at least this often.
MIN_EVALUATIONS = 5
PROGRESS_SECONDS = 15


def train_translator(
    *,
    data: Sequence[StrPath],
    development: Sequence[StrPath],
    subwords: StrPath,
    languages: Sequence[str],
    shape: Architecture,
    recipe: Recipe,
    device: torch.device,
    checkpoint_folder: StrPath,
    checkpoint_minutes: float,
    output: StrPath,
    curve: StrPath,
    snapshots: Mapping[int, StrPath] | None = None,
    target_subwords: StrPath | None = None,
    truecasers: Sequence[StrPath] = (),
) -> None:
    """Train a translator from files of subword ids, and write its folder and its training curve.

    `data`, `development`, `languages` and `truecasers` give the source and then the target.
    `snapshots` gives a folder for the model at each of some percentages of its training.
    `target_subwords` is the decoder's vocabulary, if it has its own.
    """
    snapshots = snapshots or {}
    inputs = [*data, *development, subwords]
    if target_subwords:
        inputs.append(target_subwords)
    key, *former_keys = training_keys(inputs, shape, recipe, snapshots)
    checkpoints = Checkpoints(Path(checkpoint_folder), key, 60 * checkpoint_minutes, [*snapshots])
    checkpoints.adopt(former_keys)

    vocabulary = Subwords.load(subwords)
    target = Subwords.load(target_subwords) if target_subwords else None
    target_size = len(target) if target else None
    model = seeded_transformer(shape, len(vocabulary), recipe.seed, target_size).to(device)
    bitexts = [Bitext(*map(EncodedSentences.load, files)) for files in (data, development)]
    points = train(model, bitexts[0], bitexts[1], recipe, checkpoints)
    about = {"languages": list(languages), **asdict(recipe)}
    casing = load_truecasers(languages, truecasers)
    Translator(model.cpu(), vocabulary, about, target, casing).save(output)
    for percent, folder in snapshots.items():
        model.load_state_dict(checkpoints.snapshot(percent))
        Translator(model, vocabulary, about | {"percent": percent}, target, casing).save(folder)
    rows = ("\t".join(f"{value:.8g}" for value in point.values()) for point in points)
    write_lines(curve, ["\t".join(points[0]), *rows])
    # The last one stays: if the job dies before Snakemake records it, nothing is trained again.
    checkpoints.keep_only_latest()


def train(
    model: Transformer,
    data: Bitext,
    development: Bitext,
    recipe: Recipe,
    checkpoints: Checkpoints | None = None,
) -> list[dict[str, float]]:
    """Train `model` in place, from its latest checkpoint if any, and return its training curve."""
    keep_freed_memory()
    per_epoch = len(epoch_batches(data, recipe, 0))
    steps = max(1, round(recipe.epochs * per_epoch))
    _check_lengths(data, recipe, steps)
    if too_long := int((development.lengths > MAX_EVALUATION_LENGTH).sum()):
        log.warning(
            "skipping %d development pairs over %d subwords", too_long, MAX_EVALUATION_LENGTH
        )
    trainer = Trainer(model, recipe, steps)
    if checkpoints and (state := checkpoints.latest()):
        trainer.restore(state)
        del state  # a second copy of the weights
        log.info("resuming from the checkpoint at step %d", trainer.step)

    evaluations = max(MIN_EVALUATIONS, round(recipe.epochs))
    first = trainer.step
    started = reported = saved = time.monotonic()
    with _stop_requests() as stop:
        for batch in islice(batch_stream(data, recipe, *divmod(first, per_epoch)), steps - first):
            trainer.update(data, batch)
            step, now = trainer.step, time.monotonic()
            evaluating = step * evaluations // steps > (step - 1) * evaluations // steps
            if evaluating or now - reported > PROGRESS_SECONDS:
                text = f"step {step}/{steps} ({step / steps:.0%})  loss {trainer.recent_loss():.2f}"
                if evaluating:
                    point = trainer.add_point(development, step / per_epoch)
                    text += f"  development loss {point['development_loss']:.2f}"
                _refuse_divergence(trainer)
                left = round((now - started) / (step - first) * (steps - step))
                log.info("%s  %s left", text, timedelta(seconds=left))
                reported = time.monotonic()
            if checkpoints:
                _save_snapshots(trainer, checkpoints)
            stopping = stop.is_set() and step < steps
            if checkpoints and (
                stopping or step == steps or now - saved > checkpoints.every_seconds
            ):
                _refuse_divergence(trainer)
                checkpoints.save(step, trainer.state())
                saved = time.monotonic()
            if stopping:
                message = f"training was told to stop at step {step} of {steps}"
                if checkpoints:
                    message += "; it was saved, and the next run goes on from there"
                raise StoppedError(message)
    model.eval()
    return trainer.curve


def _save_snapshots(trainer: Trainer, checkpoints: Checkpoints) -> None:
    for percent in checkpoints.snapshots:
        if trainer.step == max(1, round(trainer.steps * percent / 100)):
            checkpoints.save_snapshot(percent, trainer.model.state_dict())


def _check_lengths(data: Bitext, recipe: Recipe, steps: int) -> None:
    too_long = int((data.lengths > recipe.max_length).sum())
    kept = len(data.source) - too_long
    if not kept:
        raise BalustradeError(
            f"no training pair is within `training.max_length` ({recipe.max_length}); "
            f"the shortest has {data.lengths.min()} subwords"
        )
    text = "%d steps on %d pairs; skipping %d over %d subwords"
    log.info(text, steps, kept, too_long, recipe.max_length)


def batch_stream(
    data: Bitext, recipe: Recipe, first_epoch: int = 0, skip: int = 0
) -> Iterator[Indices]:
    """Yield batches without end, from `first_epoch` on, less that epoch's first `skip`."""
    for epoch in count(first_epoch):
        yield from epoch_batches(data, recipe, epoch)[skip if epoch == first_epoch else 0 :]


def _refuse_divergence(trainer: Trainer) -> None:
    if trainer.has_diverged():
        raise BalustradeError(
            f"training diverged by step {trainer.step}: the loss or the weights are not finite. "
            "Lower `training.learning_rate`, or raise `training.warmup_steps`."
        )


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Yield an event that SIGTERM and Ctrl-C set, so that the step under way can be saved."""
    stop = threading.Event()
    numbers = signal.SIGTERM, signal.SIGINT
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def keep_freed_memory() -> None:
    """Stop glibc from handing each large tensor back to the kernel, and faulting it in again."""
    trim_threshold, mmap_threshold = -1, -3
    with suppress(OSError, AttributeError, TypeError):  # another C library
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 1 << 30)
        mallopt(mmap_threshold, 1 << 25)
