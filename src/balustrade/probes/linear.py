"""Linear maps that are fitted with Adam and dropout, and the one that labels arcs."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from balustrade.induction.chart_kernels import Integers
from balustrade.probes.features import cross_entropy, log_softmax
from balustrade.treebanks.reference import ROOT, Arcs, are_named

# Words x numbers; or a linear map, as inputs x outputs, with the biases as one more row.
Matrix = NDArray[np.float32]
# From a sentence's number and its outputs to its loss, and the gradient of that by the outputs.
Loss = Callable[[int, Matrix], tuple[float, Matrix]]

# These were chosen on sentences that no reported score uses. docs/probes.md says which.
PASSES = 12
BATCH_SENTENCES, FEWEST_BATCHES = 8, 25
# The learning rate and the first weights are these, over the root of the number of inputs.
RATE, FIRST_WEIGHTS = 0.02, 0.1
MOMENTUM, SQUARES_MOMENTUM = 0.9, 0.99
# The weight decay of all steps together, so that more trees do not mean more of it.
DECAY = 1.0
# The biases are the weights of an input that always has this value, so that they learn quickly.
CONSTANT = 30.0
# Larger inputs make for larger steps, which suit the labeller.
LABELS_GAIN = 10.0


def project(inputs: Matrix, weights: Matrix) -> Matrix:
    return np.asarray(inputs @ weights[:-1] + weights[-1])


def fit_linear(
    inputs: Sequence[Matrix],
    loss: Loss,
    drawn: NDArray[np.bool],
    gains: Matrix | float = 1.0,
    passes: int = PASSES,
) -> tuple[Matrix, float]:
    """Fit a map to the sentences' inputs. Return it, and the summed loss of the last pass.

    Each input is standardised, and then multiplied by its gain. The map that is returned has both
    built in. The weights of the outputs that are `drawn` start at random, and the others at 0.
    """
    ends = np.cumsum([len(each) for each in inputs])
    with_constant = np.full((ends[-1], inputs[0].shape[1] + 1), CONSTANT, np.float32)
    words = np.concatenate(inputs, out=with_constant[:, :-1])
    means = words.mean(axis=0, dtype=np.float64).astype(np.float32)
    words -= means
    deviations = np.sqrt(np.einsum("wi,wi->i", words, words) / len(words))
    scales = gains / np.where(deviations > 1e-5, deviations, np.inf)
    words *= scales
    weights, last_loss = _adam(np.split(with_constant, ends[:-1]), loss, drawn, passes)
    of_inputs = weights[:-1] * scales[:, None]
    biases = CONSTANT * weights[-1] - means @ of_inputs
    return np.vstack([of_inputs, biases]).astype(np.float32), last_loss


def _adam(
    inputs: Sequence[Matrix], loss: Loss, drawn: NDArray[np.bool], passes: int
) -> tuple[Matrix, float]:
    """Run Adam with weight decay, and with a learning rate that falls to 0 in a straight line."""
    generator, width = np.random.default_rng(0), inputs[0].shape[1]
    weights = generator.standard_normal((width, len(drawn)), np.float32) * drawn
    weights *= FIRST_WEIGHTS * width**-0.5
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    batches = min(len(inputs), max(FEWEST_BATCHES, len(inputs) // BATCH_SENTENCES))
    step, steps, total = 0, passes * batches, 0.0
    for _ in range(passes):
        total = 0.0
        for batch in np.array_split(generator.permutation(len(inputs)), batches):
            words = _with_dropout([inputs[number] for number in batch], generator)
            outputs = np.split(words @ weights, np.cumsum([len(inputs[i]) for i in batch])[:-1])
            losses, by_output = zip(*map(loss, batch.tolist(), outputs), strict=True)
            total += sum(losses)
            gradient = words.T @ np.concatenate(by_output, dtype=np.float32)
            step += 1
            mean += (1 - MOMENTUM) * (gradient - mean)
            square += (1 - SQUARES_MOMENTUM) * (gradient * gradient - square)
            left = 1 - step / (steps + 1)
            unbiased = (1 - SQUARES_MOMENTUM**step) ** 0.5 / (1 - MOMENTUM**step)
            weights *= 1 - 2 * DECAY * left / (PASSES * batches)
            weights -= RATE * width**-0.5 * left * unbiased * mean / (np.sqrt(square) + 1e-8)
    return weights, total


def _with_dropout(sentences: Sequence[Matrix], generator: np.random.Generator) -> Matrix:
    """Join the sentences' words, and drop half of their inputs, but never the constant."""
    words = np.concatenate(sentences)
    bits = np.frombuffer(generator.bytes(words.size // 8 + 1), np.uint8)
    factors = 2 * np.unpackbits(bits, count=words.size).reshape(words.shape)
    factors[:, -1] = 1
    words *= factors
    return words


@dataclass(frozen=True, eq=False)
class Labeller:
    """Gives each arc its relation: a softmax over a linear map of the arc's inputs."""

    root: str
    """The relation of every root."""
    relations: tuple[str, ...]
    weights: Matrix

    @classmethod
    def fit(cls, trees: Sequence[Arcs], inputs: Callable[[int, Integers], Matrix]) -> Self | None:
        """Fit to the trees' own arcs, unless they have no relations.

        `inputs` takes a tree's number and its heads, and gives a row for each word's arc.
        """
        if not any(are_named(tree.relations) and any(tree.heads) for tree in trees):
            return None
        pairs = [pair for tree in trees for pair in zip(tree.heads, tree.relations, strict=True)]
        roots = Counter(relation for head, relation in pairs if head == ROOT)
        relations = sorted({relation for head, relation in pairs if head != ROOT})
        rows, targets = [], []
        for number, tree in enumerate(trees):
            if len(words := np.flatnonzero(tree.heads)):
                rows.append(inputs(number, np.array(tree.heads))[words])
                targets.append(np.array([relations.index(tree.relations[i]) for i in words]))

        def loss(number: int, outputs: Matrix) -> tuple[float, Matrix]:
            return cross_entropy(log_softmax(outputs), targets[number])

        weights, _ = fit_linear(rows, loss, np.zeros(len(relations), np.bool), LABELS_GAIN)
        return cls(roots.most_common(1)[0][0], tuple(relations), weights)

    def label(self, inputs: Matrix, heads: Integers) -> list[str]:
        best = project(inputs, self.weights).argmax(axis=1)
        pairs = zip(heads.tolist(), best.tolist(), strict=True)
        return [self.root if head == ROOT else self.relations[i] for head, i in pairs]
