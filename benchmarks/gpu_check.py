"""Proves a GPU node: the GPU tests, and then the speed and memory of the paper's model.

It needs no network, data or Snakemake. docs/workflow.md explains what it prints.
"""

import os
import resource
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import torch

from balustrade.corpus.subwords import EOS, EncodedSentences
from balustrade.nmt.batches import Bitext
from balustrade.nmt.model import seeded_transformer
from balustrade.nmt.step import Trainer
from balustrade.support.devices import claim_device
from balustrade.support.errors import BalustradeError
from benchmarks.setting import ROOT, report
from benchmarks.translators import Ours, preset

SECONDS = {"cuda": 30, "cpu": 1}
STEPS_A_ROUND = {"cuda": 100, "cpu": 10}
PAIRS = 3000
# 486,272 pairs, 10 times, in batches of 30.
PAPER_STEPS = 162_000
TOY_SHAPE = {"encoder_layers": 1, "decoder_layers": 1, "heads": 4, "width": 32, "feed_forward": 64}
TOY_VOCABULARY = 500


def made_up_pairs(vocabulary: int, lengths: np.ndarray) -> Bitext:
    """Return pairs whose two sides are the same random subwords."""
    generator = np.random.default_rng(0)
    ids = EncodedSentences.of(
        [*generator.integers(EOS + 2, vocabulary, n - 1), EOS] for n in lengths
    )
    return Bitext(ids, ids)


def measure(device: torch.device) -> None:
    """Train the paper's model for a fixed time; or a toy, on a CPU."""
    shape, recipe, vocabulary = preset("paper")
    on_gpu = device.type == "cuda"
    if on_gpu:
        torch.cuda.reset_peak_memory_stats(device)
    else:
        shape, vocabulary = replace(shape, **TOY_SHAPE), TOY_VOCABULARY
        recipe = replace(recipe, cpu_kernels=False)  # the code that a GPU runs
    model = seeded_transformer(shape, vocabulary, recipe.seed).to(device)
    # From 2 subwords to the limit, which gives about Europarl's mean length.
    lengths = np.resize(np.arange(2, recipe.max_length + 1), PAIRS)
    ours = Ours(model, recipe, made_up_pairs(vocabulary, lengths), PAPER_STEPS)
    # Two passes meet every shape of batch, so that no graph is recorded while the clock runs.
    a_round = STEPS_A_ROUND[device.type]
    ours.train(2 * a_round if on_gpu else a_round)
    steps = seconds = subwords = 0
    while seconds < SECONDS[device.type]:
        took, count = ours.train(a_round)
        steps, seconds, subwords = steps + a_round, seconds + took, subwords + count
    train_on_the_largest_batch(ours.trainer, vocabulary)
    if ours.trainer.has_diverged():
        raise BalustradeError("training diverged: the loss or the weights are not finite")

    weights = sum(each.numel() for each in model.parameters())
    kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    lines = [
        f"{weights:,} weights, {ours.trainer.dtype}, {steps} steps in {seconds:.0f} s",
        f"{subwords / seconds:,.0f} target subwords a second",
        f"peak main memory {kilobytes * 1024 / 1e9:.1f} GB",
    ]
    if on_gpu:
        total = torch.cuda.get_device_properties(device).total_memory
        lines += [
            f"peak GPU memory {torch.cuda.max_memory_allocated(device) / 1e9:.1f} GB, with "
            f"{torch.cuda.max_memory_reserved(device) / 1e9:.1f} reserved, of {total / 1e9:.0f}",
            f"{PAPER_STEPS * seconds / steps / 3600:.1f} hours for one of the paper's translators",
        ]
    report("Training the paper's model" if on_gpu else "Training a toy on the CPU", *lines)


def train_on_the_largest_batch(trainer: Trainer, vocabulary: int) -> None:
    size, length = trainer.recipe.batch_size, trainer.recipe.max_length
    trainer.update(made_up_pairs(vocabulary, np.full(size, length)), np.arange(size))


def check() -> str:
    """Return the verdict, or raise a `BalustradeError`."""
    wanted = "cuda" if torch.cuda.device_count() else "cpu"
    with claim_device(wanted, 1) as device:  # stops here if the card cannot be used
        name = torch.cuda.get_device_name(device) if wanted == "cuda" else "the CPU"
    print(f"torch {torch.__version__} on {name}", flush=True)
    os.environ["BALUSTRADE_TEST_DEVICE"] = wanted
    tests = map(str, sorted(ROOT.glob("tests/*/test_gpu.py")))
    if pytest.main(["-q", "-p", "no:cacheprovider", *tests]):
        raise BalustradeError(f"the GPU tests do not pass on {name}")
    with claim_device(wanted, 1) as device:
        measure(device)
    if wanted == "cuda":
        return f"VERIFIED: {name} passes the GPU tests, and trains the paper's model."
    return (
        f"UNVERIFIED: torch {torch.__version__} finds no GPU here, so this ran on the CPU at toy "
        "size. It says nothing about any GPU."
    )


def main() -> None:
    started = time.monotonic()
    try:
        verdict = check()
    except (BalustradeError, torch.OutOfMemoryError) as error:
        sys.exit(f"\nFAILED: {error}")
    print(f"\n{verdict} ({time.monotonic() - started:.0f} s)")


if __name__ == "__main__":
    main()
