"""GPU results against the CPU's. These skip without a GPU.

`make gpu-check` runs them. Where it finds no GPU, it has the CPU stand in for one.
"""

import copy
import os
from dataclasses import replace

import numpy as np
import pytest
import torch

from balustrade.nmt.model import seeded_transformer
from balustrade.nmt.step import Trainer
from balustrade.nmt.translator import translate
from balustrade.support.devices import claim_device
from helpers.overflow import LAYERS, check_that_an_overflow_skips_the_step
from helpers.resumable import fit
from helpers.reversal import (
    RECIPE,
    SHAPE,
    UNSEEN,
    VOCABULARY,
    batch,
    ended,
    learn,
    reversal,
    share_reversed,
)

STAND_IN = os.environ.get("BALUSTRADE_TEST_DEVICE") == "cpu"
pytestmark = pytest.mark.skipif(not (STAND_IN or torch.cuda.is_available()), reason="needs a GPU")


@pytest.fixture
def gpu():
    with claim_device("cpu" if STAND_IN else "cuda", torch.get_num_threads()) as device:
        yield device


def trainer_on(device, precision, optimiser="adam"):
    model = seeded_transformer(SHAPE, VOCABULARY, 0).to(device)
    return Trainer(model, replace(RECIPE, precision=precision, optimiser=optimiser), 100)


def run(trainer, steps):
    for _ in range(steps):
        trainer.update(reversal(UNSEEN), np.arange(32))
    return trainer


@pytest.mark.parametrize("precision", ["auto"] if STAND_IN else ["auto", "float16"])
@pytest.mark.parametrize("optimiser", ["muon"] if STAND_IN else ["adam", "muon"])
def test_the_model_learns_and_then_translates_and_attends_as_on_the_cpu(gpu, precision, optimiser):
    model, _ = learn(gpu, precision=precision, optimiser=optimiser, muon_rate=0.01)
    assert share_reversed(model) >= 0.9
    on_cpu = copy.deepcopy(model).cpu()
    assert translate(model, ended(UNSEEN)) == translate(on_cpu, ended(UNSEEN))
    attention = model.encoder_attention(batch(UNSEEN).to(gpu)).cpu()
    torch.testing.assert_close(
        attention, on_cpu.encoder_attention(batch(UNSEEN)), atol=1e-4, rtol=0
    )


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-3), ("auto", 5e-2)])
def test_the_loss_follows_the_cpus(gpu, precision, tolerance):
    expected = run(trainer_on("cpu", "float32"), 20).recent_loss()
    assert run(trainer_on(gpu, precision), 20).recent_loss() == pytest.approx(expected, tolerance)


@pytest.mark.parametrize("optimiser", ["adam", "muon"])
@pytest.mark.parametrize("layer", LAYERS)
def test_an_overflow_skips_the_whole_step(gpu, optimiser, layer):
    check_that_an_overflow_skips_the_step(gpu, optimiser, layer)


@pytest.mark.skipif(STAND_IN, reason="only a GPU can be waited for")
@pytest.mark.parametrize("precision", ["auto", "float16"])
@pytest.mark.parametrize("optimiser", ["adam", "muon"])
def test_a_step_never_waits_for_the_device(gpu, precision, optimiser):
    trainer = run(trainer_on(gpu, precision, optimiser), 2)
    torch.cuda.set_sync_debug_mode("error")
    try:
        assert run(trainer, 3).step == 5
    finally:
        torch.cuda.set_sync_debug_mode("default")


@pytest.mark.skipif(STAND_IN, reason="only a GPU has graphs")
@pytest.mark.parametrize("precision", ["float32", "auto", "float16"])
def test_graphs_train_as_single_kernels_do_with_dropout_and_changing_shapes(gpu, precision):
    data, recipe = reversal(UNSEEN), replace(RECIPE, precision=precision)
    losses = {True: [], False: []}
    for graphs, found in losses.items():
        model = seeded_transformer(replace(SHAPE, dropout=0.3), VOCABULARY, 0).to(gpu)
        trainer = Trainer(model, recipe, 100, graphs)
        for step, size in enumerate([8, 3, 8, 32, 1, 8, 32, 3] * 4):
            trainer.update(data, np.arange(step, step + size))
            point = trainer.add_point(data, 0)
            found += [point["loss"], point["development_loss"]]
    assert losses[True] == pytest.approx(losses[False], 1e-4 if precision == "float32" else 5e-3)


def test_a_gpus_checkpoint_opens_on_either_device(gpu, tmp_path):
    trained = fit(tmp_path, device=gpu, epochs=1)
    assert fit(tmp_path, device="cpu", epochs=1) == fit(tmp_path, device=gpu, epochs=1) == trained
