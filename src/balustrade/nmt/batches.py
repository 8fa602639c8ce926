"""Batches of sentences of similar length, so that little of a batch is padding."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from balustrade.corpus.subwords import EncodedSentences
from balustrade.nmt.settings import Recipe
from balustrade.support.errors import BalustradeError

Indices = NDArray[np.int64]

# Longer sentences are not translated, and take no part in the development loss.
MAX_EVALUATION_LENGTH = 256


@dataclass(frozen=True)
class Bitext:
    source: EncodedSentences
    target: EncodedSentences

    def __post_init__(self) -> None:
        if len(self.source) != len(self.target):
            raise BalustradeError(
                f"{len(self.source)} source sentences, but {len(self.target)} target sentences"
            )

    @property
    def lengths(self) -> Indices:
        """The length of each pair's longer side."""
        return np.maximum(self.source.lengths, self.target.lengths)


def _by_tokens(order: Indices, lengths: Indices, tokens: int) -> list[Indices]:
    """Cut `order`, whose lengths rise, into batches of at most `tokens`, padding included.

    A sentence longer than that is a batch of its own.
    """
    starts = [0]
    for position, length in enumerate(lengths[order].tolist()):
        if (position - starts[-1] + 1) * length > tokens and position > starts[-1]:
            starts.append(position)
    return np.split(order, starts[1:]) if len(order) else []


def sorted_batches(
    lengths: Indices, tokens: int, longest: int = MAX_EVALUATION_LENGTH
) -> list[Indices]:
    """Return batches of at most `tokens`, shortest first, of the sentences up to `longest`."""
    order = np.argsort(lengths, kind="stable")
    return _by_tokens(order[lengths[order] <= longest], lengths, tokens)


def epoch_batches(bitext: Bitext, recipe: Recipe, epoch: int) -> list[Indices]:
    """Return the pairs within the length limit, in an order that the seed and the epoch decide.

    Every epoch has the same number of batches.
    """
    generator = np.random.default_rng([recipe.seed, epoch])
    lengths = bitext.lengths
    order = generator.permutation(np.flatnonzero(lengths <= recipe.max_length))
    order = order[np.argsort(lengths[order], kind="stable")]
    if recipe.batch_unit == "tokens":
        batches = _by_tokens(order, lengths, recipe.batch_size)
    else:
        batches = [
            order[i : i + recipe.batch_size] for i in range(0, len(order), recipe.batch_size)
        ]
    return [batches[index] for index in generator.permutation(len(batches))]
