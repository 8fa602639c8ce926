"""What the parsers on attention share: features of a sentence, and fitting their weights."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from balustrade.induction.chart_kernels import Floats, Integers
from balustrade.induction.leaf_attention import LeafAttention
from balustrade.scoring.gold import GoldSentence
from balustrade.support.threads import ordered_map

# Features x heads.
Weights = NDArray[np.float32]
# A chart of the spans that a right tree may have; or each word's head, as in CoNLL.
Target = NDArray[np.bool] | Integers

STEPS = 40
# With no trees the penalty is heavy, and so the minimum is found at once.
STEPS_WITHOUT_TREES = 5


class Features(ABC):
    """The numbers that each head gives one sentence's spans or arcs. Scores are linear in them."""

    names: ClassVar[tuple[str, ...]]
    mirror_images: ClassVar[tuple[int, ...]]
    """For each feature, the one that it becomes if the sentence is read backwards."""
    penalty: ClassVar[float]
    rounds: ClassVar[int]
    """With no trees: how often the parser is fitted to its own trees."""
    penalty_without_trees: ClassVar[float]
    """The L2 penalty when no trees are used, for each sentence and head."""

    @abstractmethod
    def __init__(self, attention: LeafAttention) -> None: ...

    @abstractmethod
    def of_heads(self, heads: Sequence[int]) -> Self:
        """Return the features of the heads at these places alone."""

    @staticmethod
    @abstractmethod
    def target(gold: GoldSentence, mirrored: bool = False) -> Target:
        """Return what the reference tree asks for, or what its mirror image does."""

    @abstractmethod
    def first_guess(self) -> Target:
        """Return a target from the attention alone, with every head counting the same."""

    @abstractmethod
    def own_target(self, weights: Weights) -> Target:
        """Return the target that asks for `tree`."""

    @abstractmethod
    def loss(self, weights: Weights, target: Target) -> tuple[float, Weights]:
        """Return minus the log probability of the target, and its gradient."""

    @abstractmethod
    def tree(self, weights: Weights) -> Integers:
        """Return the tree, as `AnyParser.tree` does."""


Examples = Sequence[tuple[Features, Target]]


def rows_of_heads(values: NDArray[Any], count: int, heads: Sequence[int]) -> NDArray[Any]:
    """Return the heads' rows of (features x `count` heads) x anything."""
    width = values.shape[1]
    return values.reshape(-1, count, width)[:, heads].reshape(-1, width)


def log_softmax(scores: NDArray[np.floating]) -> Floats:
    """Return the log probabilities in each row."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)), np.float64)


def cross_entropy(logs: Floats, columns: Integers) -> tuple[float, NDArray[np.float32]]:
    """Return minus the log probability of each row's column, and its gradient by the scores."""
    right, gradient = (np.arange(len(logs)), columns), np.exp(logs, dtype=np.float32)
    gradient[right] -= 1
    return -logs[right].sum(), gradient


def fit_to_trees(examples: Examples, heads: int, threads: int | None) -> Weights:
    return _minimise(examples, heads, examples[0][0].penalty, STEPS, False, threads)


def fit_to_own_trees(sentences: Sequence[Features], heads: int, threads: int | None) -> Weights:
    """Fit to the first guesses, and then again and again to the trees that the last fit gives.

    The heavy penalty keeps only what many sentences agree on, so each round mends some mistakes.
    """
    kind = type(sentences[0])
    penalty = kind.penalty_without_trees * len(sentences) * heads

    def fit_to(target: Callable[[Features], Target]) -> Weights:
        examples = list(zip(sentences, ordered_map(target, sentences, threads), strict=True))
        return _minimise(examples, heads, penalty, STEPS_WITHOUT_TREES, True, threads)

    weights = fit_to(kind.first_guess)
    for _ in range(kind.rounds - 1):
        weights = fit_to(partial(kind.own_target, weights=weights))
    return weights


def _minimise(
    examples: Examples, heads: int, penalty: float, steps: int, symmetric: bool, threads: int | None
) -> Weights:
    """Minimise the examples' summed loss plus ½ penalty ‖weights‖², with L-BFGS from zero.

    With `symmetric`, each feature keeps the same weights as its mirror image.
    """
    from scipy.optimize import minimize  # slow to import, and parsing does without it

    kind = type(examples[0][0])
    shape = len(kind.names), heads

    def objective(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(shape).astype(np.float32)
        total, gradient = penalty * (flat @ flat) / 2, penalty * flat.reshape(shape)
        losses = ordered_map(lambda each: each[0].loss(weights, each[1]), examples, threads)
        for loss, own in losses:
            total += loss
            gradient += own
        if symmetric:
            gradient = (gradient + gradient[[*kind.mirror_images]]) / 2
        return float(total), gradient.ravel()

    start, options = np.zeros(shape).ravel(), {"maxiter": steps}
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
    return np.asarray(found.x.reshape(shape), np.float32)
