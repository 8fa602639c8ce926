"""Attention that stands in for a model's own, to show what a score owes to the model."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from balustrade.attention.source import Attention, ModelAttention, Sentence


@dataclass(frozen=True)
class RealAttention:
    """The attention that a control takes the place of."""

    attention: Attention
    sentence: Sentence
    model: ModelAttention
    member: int
    """The model's place in its pool."""


def random(original: RealAttention) -> Attention:
    """The softmax of standard normal logits, seeded by the sentence."""
    seed = [original.member, zlib.crc32(" ".join(original.sentence.words).encode())]
    logits = np.random.default_rng(seed).standard_normal(original.attention.shape, np.float32)
    return _normalised(np.exp(logits) * _mask(original.attention))


def mirrored(original: RealAttention) -> Attention:
    """The same attention, with the order of the positions reversed."""
    return np.ascontiguousarray(original.attention[..., ::-1, ::-1])


def uniform(original: RealAttention) -> Attention:
    """Equal attention to every position that the layer can see."""
    return _normalised(np.ones_like(original.attention) * _mask(original.attention))


def distance(original: RealAttention) -> Attention:
    """Each head's mean attention at each signed distance, over all of the model's sentences."""
    means = original.model.mean_by_distance
    no_distance = means.shape[-1] // 2
    return _normalised(means.take(no_distance + _steps(original.attention), axis=-1))


@dataclass(frozen=True)
class Control:
    make: Callable[[RealAttention], Attention]
    of_untrained: bool
    """Whether it does not depend on the weights. The workflow then scores it once for all models
    of one shape and vocabulary, from the dump of the untrained model."""


CONTROLS = {
    "random": Control(random, of_untrained=True),
    "mirrored": Control(mirrored, of_untrained=False),
    "uniform": Control(uniform, of_untrained=True),
    "distance": Control(distance, of_untrained=False),
}


def _normalised(weights: Attention) -> Attention:
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def _steps(attention: Attention) -> NDArray[np.int64]:
    """Return n x n: how far each column lies ahead of each row."""
    positions = np.arange(attention.shape[-1])
    return positions - positions[:, None]


def _mask(attention: Attention) -> NDArray[np.bool]:
    """Return layers x 1 x n x n: where each layer can attend.

    That is as far back and as far ahead as any of its heads does, which covers causal masks and
    windows. A lone zero is no mask: it comes from rounding, and would give the real attention away.
    """
    steps = _steps(attention)
    taken = np.where(attention.any(axis=1, keepdims=True), steps, 0)
    back, ahead = taken.min(axis=(2, 3), keepdims=True), taken.max(axis=(2, 3), keepdims=True)
    return np.asarray((back <= steps) & (steps <= ahead))
