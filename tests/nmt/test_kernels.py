"""The hand-written training path, against plain torch."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional

from balustrade.corpus.subwords import PAD
from balustrade.nmt.cpu import Packed, PackedAttention, QuickDropout, fused_loss, packed_states
from balustrade.nmt.model import (
    seeded_transformer,
)
from balustrade.nmt.step import Trainer
from balustrade.nmt.training import train
from helpers.reversal import (
    RECIPE,
    SHAPE,
    UNSEEN,
    VOCABULARY,
    batch,
    reversal,
)


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
@pytest.mark.parametrize("words", [9, 4000, 4003])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 2e-2)])
def test_the_fused_loss_and_its_gradients_equal_torchs(smoothing, words, dtype, tolerance):
    torch.manual_seed(0)
    inputs = [torch.randn(*shape, requires_grad=True) for shape in [(30, 20, 8), (words, 8)]]
    target = torch.randint(0, 9, (30, 20))
    logits = (inputs[0] @ inputs[1].T).mT.double()
    plain = functional.cross_entropy(
        logits, target, ignore_index=PAD, reduction="sum", label_smoothing=smoothing
    )
    fused = fused_loss(inputs[0].flatten(0, 1), inputs[1], target.flatten(), smoothing, dtype)
    assert fused.item() == pytest.approx(plain.item(), tolerance)
    for ours, theirs in zip(
        *(torch.autograd.grad(x / 3, inputs) for x in (fused, plain)), strict=True
    ):
        assert (ours - theirs).norm() < tolerance * theirs.norm()


@pytest.mark.parametrize(("heads", "width"), [(1, 6), (3, 15), (8, 32), (12, 24)])
@pytest.mark.parametrize("multiple", [0, 32])
def test_packed_batches_give_the_states_and_gradients_of_padded_ones(heads, width, multiple):
    model = seeded_transformer(replace(SHAPE, heads=heads, width=width), VOCABULARY, seed=0)
    source, target = batch([[5], *UNSEEN[:6], [7] * 19]), batch([[6] * 13, *UNSEEN[6:12], []])
    padded = model(source, target)[target != PAD]
    packed = packed_states(model, *(Packed.of(side.numpy(), multiple) for side in (source, target)))
    assert len(packed) == (64 if multiple else len(padded))
    torch.testing.assert_close(packed[: len(padded)], padded, atol=1e-4, rtol=1e-4)
    weights = torch.randn_like(padded)
    losses = [(states[: len(padded)] * weights).sum() for states in (packed, padded)]
    gradients = (torch.autograd.grad(loss, [*model.parameters()]) for loss in losses)
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("optimiser", ["adam", "muon"])
def test_training_with_the_kernels_follows_plain_torch(optimiser):
    def losses(cpu_kernels):
        recipe = replace(RECIPE, epochs=3, warmup_steps=2, optimiser=optimiser)
        model = seeded_transformer(SHAPE, VOCABULARY, seed=0)
        data = reversal(UNSEEN)
        curve = train(model, data, data, replace(recipe, cpu_kernels=cpu_kernels))
        return [point["development_loss"] for point in curve]

    ours, plain = losses(True), losses(False)
    assert ours != plain
    assert ours == pytest.approx(plain, rel=1e-3)


def test_packed_attention_has_the_right_gradient_under_dropout():
    def mixed(queries, keys_values, dropout=0.4):
        torch.manual_seed(1)
        layout = PackedAttention(np.array([0, 3, 8]), np.array([0, 6, 8]))
        return layout(queries, keys_values, 2, dropout)

    inputs = [torch.randn(8, width, requires_grad=True) for width in (4, 8)]
    assert not torch.allclose(mixed(*inputs), mixed(*inputs, 0.0))
    with pytest.warns(UserWarning, match="not a double"):
        assert torch.autograd.gradcheck(mixed, inputs, eps=1e-2, atol=5e-3)


def test_dropout_drops_its_share_independently_and_keeps_the_mean():
    torch.manual_seed(0)
    first, second = (QuickDropout(0.25)(torch.ones(200_000)) for _ in range(2))
    assert first.unique().tolist() == pytest.approx([0, 4 / 3])
    assert first.mean() == pytest.approx(1, abs=0.005)
    for other in second, first.roll(1), first.roll(96):
        assert abs(np.corrcoef(first, other)[0, 1]) < 0.01


def test_bfloat16_on_a_cpu_follows_float32():
    def loss(precision):
        recipe = replace(RECIPE, precision=precision, optimiser="muon", warmup_steps=0)
        trainer = Trainer(seeded_transformer(SHAPE, VOCABULARY, 0), recipe, 20)
        for _ in range(10):
            trainer.update(reversal(UNSEEN), np.arange(20))
        return trainer.recent_loss()

    exact, rounded = loss("float32"), loss("bfloat16")
    assert exact != rounded == pytest.approx(exact, 0.03)
