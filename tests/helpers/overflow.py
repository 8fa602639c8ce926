"""A float16 step in which one gradient overflows, on any device."""

import copy
from dataclasses import replace

import numpy as np
import torch

from balustrade.nmt.model import seeded_transformer
from balustrade.nmt.step import Trainer
from helpers.reversal import RECIPE, SHAPE, UNSEEN, VOCABULARY, reversal

# Adam always has the first, and Muon takes the second.
LAYERS = [torch.nn.Embedding, torch.nn.Linear]


def check_that_an_overflow_skips_the_step(device, optimiser, layer):
    model = seeded_transformer(SHAPE, VOCABULARY, 0).to(device)
    trainer = Trainer(model, replace(RECIPE, precision="float16", optimiser=optimiser), 100)
    trainer.scaler = torch.GradScaler(model.device.type, init_scale=64.0)

    def after_a_step():
        """The weights, and each optimiser's moments and counts."""
        trainer.update(reversal(UNSEEN), np.arange(8))
        state = copy.deepcopy(trainer.state())
        moments = [state[name]["state"] for name in ("optimiser", "muon") if name in state]
        return state["weights"], moments

    # A GPU replays the hook as it first ran, so the hook stays and what it adds changes.
    added = torch.zeros((), device=model.device)
    weights = next(each.weight for each in model.modules() if isinstance(each, layer))
    weights.register_hook(lambda gradient: gradient + added)
    before = after_a_step()
    added.fill_(torch.inf)
    torch.testing.assert_close(after_a_step(), before, rtol=0, atol=0)
    added.zero_()
    assert trainer.scaler.get_scale() == 32
    later, _ = after_a_step()
    assert not trainer.has_diverged()
    assert not any(torch.equal(later[name], before[0][name]) for name in later if "weight" in name)
