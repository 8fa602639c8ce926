"""A toy task for the translator: reverse a sequence."""

from dataclasses import replace

import numpy as np
import torch

from balustrade.corpus.subwords import EOS, EncodedSentences
from balustrade.nmt.batches import Bitext
from balustrade.nmt.model import seeded_transformer
from balustrade.nmt.settings import Architecture, Recipe
from balustrade.nmt.training import train
from balustrade.nmt.translator import translate

VOCABULARY = 15
SHAPE = Architecture(
    2,
    2,
    heads=4,
    width=32,
    feed_forward=64,
    dropout=0.0,
    initial_weights="torch",
    attention_biases=True,
)
RECIPE = Recipe(
    epochs=10,
    batch_size=32,
    batch_unit="sentences",
    max_length=20,
    learning_rate=5e-3,
    warmup_steps=50,
    decay="linear",
    adam_betas=(0.9, 0.98),
    adam_epsilon=1e-9,
    clip_norm=1.0,
    label_smoothing=0.1,
    seed=1,
    precision="float32",
    optimiser="adam",
    muon_rate=0.025,
    cpu_kernels=True,
)


def random_ids(count, seed):
    generator = np.random.default_rng(seed)
    lengths = generator.integers(4, 8, count)
    return [generator.integers(5, VOCABULARY, length).tolist() for length in lengths]


def ended(sentences):
    return EncodedSentences.of([*sentence, EOS] for sentence in sentences)


def reversal(sentences):
    return Bitext(ended(sentences), ended(sentence[::-1] for sentence in sentences))


def batch(sentences):
    return torch.from_numpy(ended(sentences).padded(np.arange(len(sentences))))


UNSEEN = random_ids(100, seed=2)


def learn(device="cpu", **changes):
    """A trained model and its curve."""
    model = seeded_transformer(SHAPE, VOCABULARY, seed=0).to(device)
    data = [sentence for sentence in random_ids(2000, seed=1) if sentence not in UNSEEN]
    return model, train(model, reversal(data), reversal(UNSEEN), replace(RECIPE, **changes))


def share_reversed(model):
    translations = translate(model, ended(UNSEEN))
    return np.mean([out == ids[::-1] for out, ids in zip(translations, UNSEEN, strict=True)])
