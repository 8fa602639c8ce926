"""Checkpoints are keyed on TRAINING_VERSION, so it must change whenever training does.

If the losses here move, raise the version and add its losses. Never edit those of a version.
"""

import logging
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
import yaml

from balustrade.nmt.model import seeded_transformer
from balustrade.nmt.settings import TRAINING_VERSION
from balustrade.nmt.training import train, train_translator
from helpers.paths import STORED
from helpers.projects import load_config
from helpers.reversal import RECIPE, SHAPE, UNSEEN, VOCABULARY, reversal

# Changes to the shape and to the recipe, and the size of the decoder's own vocabulary.
TRAININGS = {
    "adam": ({}, {}, None),
    "muon with dropout": (
        {"dropout": 0.1},
        {"optimiser": "muon", "batch_unit": "tokens", "batch_size": 200, "decay": "none"},
        None,
    ),
    "the authors' model": (
        {"initial_weights": "neural-monkey", "attention_biases": False},
        {},
        VOCABULARY + 3,
    ),
}
# The first and the last training loss, and the last development loss.
LOSSES = {
    1: {
        "adam": [3.99974, 2.50743, 2.46304],
        "muon with dropout": [3.974, 2.49267, 2.35712],
        "the authors' model": [2.87787, 2.58909, 2.52504],
    },
}


def losses(name):
    shape, recipe, target_vocabulary = TRAININGS[name]
    model = seeded_transformer(replace(SHAPE, **shape), VOCABULARY, 1, target_vocabulary)
    recipe = replace(RECIPE, epochs=2.5, warmup_steps=3, **recipe)
    curve = train(model, reversal(UNSEEN), reversal(UNSEEN[:20]), recipe)
    return [curve[0]["loss"], curve[-1]["loss"], curve[-1]["development_loss"]]


@pytest.mark.parametrize("name", TRAININGS)
def test_the_losses_are_those_of_this_training_version(name):
    assert losses(name) == pytest.approx(LOSSES[TRAINING_VERSION][name], rel=2e-4)


def test_a_training_that_release_3c7fbe1_began_ends_as_it_would_have(tmp_path, caplog):
    folder = shutil.copytree(STORED / "training-1", tmp_path / "training")
    config = load_config(yaml.safe_load((folder / "config.yaml").read_text()))
    files = [folder / "source.npy", folder / "target.npy"]
    with caplog.at_level(logging.INFO):
        train_translator(
            data=files,
            development=files,
            subwords=STORED / "translator-1/subwords.model",
            languages=["en", "de"],
            shape=config.model.architecture(),
            recipe=config.training.recipe("en-de", config.seed),
            device=torch.device("cpu"),
            checkpoint_folder=folder / "checkpoints",
            checkpoint_minutes=60,
            output=tmp_path / "model",
            curve=tmp_path / "curve.tsv",
        )
    assert "resuming from the checkpoint at step 4" in caplog.text
    ours, theirs = (np.loadtxt(each / "curve.tsv", skiprows=1) for each in (tmp_path, folder))
    np.testing.assert_allclose(ours, theirs, rtol=2e-4)
