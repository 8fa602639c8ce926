"""Runs the recipe that logs a probe's score from a `Trainer`, as docs/recipes.md has it."""

import random
import re

import numpy as np
import pytest
import torch
import transformers as hf

import balustrade
from helpers.examples import toy_sentences
from helpers.language_models import language_model
from helpers.paths import ROOT

SENTENCES = toy_sentences(210, seed=0)


def train(code):
    """Run code that trains a model with dropout. Return the trainer, and the next random draws."""
    model, tokeniser = language_model("roberta")
    model.requires_grad_(True).set_attn_implementation("sdpa")
    rows = [tokeniser(texts[0]) for texts, _ in SENTENCES[:16]]
    steps = {"max_steps": 4, "save_steps": 2, "logging_steps": 1, "learning_rate": 0.05}
    options = hf.TrainingArguments("out", **steps, use_cpu=True, disable_tqdm=True)
    collator = hf.DataCollatorForLanguageModeling(tokeniser)
    trainer = hf.Trainer(model, options, data_collator=collator, train_dataset=rows)
    exec(code, {"trainer": trainer, "tokeniser": tokeniser})
    return trainer, (random.random(), np.random.rand(), torch.rand(1).item())


@pytest.mark.long
def test_the_probe_is_logged_and_the_training_is_the_same(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trees = write("trees/en.mrg", "\n".join(own[0] for _, own in SENTENCES))
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.DOTALL)
    (recipe,) = (code for code in blocks if "TrainerCallback" in code)
    (plain, plain_draws), (logging, draws) = train("trainer.train()"), train(recipe)

    def logged(trainer, key):
        return {row["step"]: row[key] for row in trainer.state.log_history if key in row}

    assert [*logged(logging, "probe")] == [2, 4]
    last = balustrade.attend("out/checkpoint-4", reference=trees)
    assert logged(logging, "probe")[4] == pytest.approx(balustrade.fit(last, trees).heldout.f1)
    assert logged(logging, "loss") == logged(plain, "loss")
    assert draws == plain_draws
    model = logging.model
    torch.testing.assert_close(model.state_dict(), plain.model.state_dict(), rtol=0, atol=0)
    assert all(part.training for part in model.modules())
    assert model.config._attn_implementation == "sdpa"
