"""Attending and masking on a GPU, against the CPU. These skip without a GPU."""

import numpy as np
import pytest
import torch

from balustrade import ablate, attend
from helpers import tiny_models
from helpers.examples import toy_sentences
from helpers.language_models import language_model, save
from helpers.paths import STORED

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

TEXTS = [[texts[side] for texts, _ in toy_sentences(8, seed=1)] for side in (0, 1)]
TRANSLATOR = STORED / "translator-1-trained"


def cells(model, device, **options):
    found = attend(model, sentences=TEXTS[0], device=device, threads=1, **options)
    return np.concatenate([found.attention(i).ravel() for i in range(len(TEXTS[0]))])


@pytest.mark.parametrize("family", tiny_models.FAMILIES)
def test_a_pretrained_model_and_its_twin_attend_as_on_the_cpu(family, tmp_path):
    model = tiny_models.build(family, tmp_path / family)
    for options in ({}, {"untrained": 1}):
        expected = cells(model, "cpu", **options)
        np.testing.assert_allclose(cells(model, "cuda", **options), expected, atol=1e-4)


@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
def test_16_bits_stay_close_to_the_cpus_float32(precision, tmp_path):
    model = tiny_models.build("roberta", tmp_path / "roberta")
    error = np.abs(cells(model, "cuda", precision=precision) - cells(model, "cpu"))
    assert 0 < error.mean() < 0.005


@pytest.mark.parametrize("mask", ["zero", "uniform"])
@pytest.mark.parametrize("family", ["roberta", "llama", "t5", "our own"])
def test_masking_has_the_cpus_effect(family, mask, tmp_path, write):
    model = TRANSLATOR if family == "our own" else save(language_model(family), tmp_path / family)
    options = {"heads": "L1H1", "mask": mask, "random_sets": 1, "threads": 1}
    options["text"] = write("source.txt", "\n".join(TEXTS[0]))
    if family in ("t5", "our own"):
        options["target"] = write("target.txt", "\n".join(TEXTS[1]))
    found, expected = (
        ablate(model, device=device, **options).effects["loss"] for device in ("cuda", "cpu")
    )
    assert found.masked != found.intact
    assert [found.intact, found.masked] == pytest.approx([expected.intact, expected.masked], 1e-4)
