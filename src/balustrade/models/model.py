"""What every kind of model offers: attention over sentences, and hashes of its weights."""

import logging
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from balustrade.attention.settings import Identity
from balustrade.attention.source import Attended, Sentence, States
from balustrade.support.errors import BalustradeError
from balustrade.support.limits import array_problem
from balustrade.treebanks.reference import Reference

log = logging.getLogger(__name__)

# The attention of the sentences that go to a model together has about this many values.
WINDOW_VALUES = 80_000_000
# With few heads, this many cells in each are enough for large batches.
WINDOW_CELLS = 600_000
# Hidden states grow with the positions, so short sentences need a limit on those too.
WINDOW_POSITIONS = 30_000
# A hash reads about so many values of each parameter.
HASHED_WEIGHTS = 50_000
_NO_ATTENTION = np.empty((0, 0, 0, 0), np.float32)

# Whether to keep the embeddings and each layer's hidden states; or the embeddings alone.
KeepStates = bool | Literal["embeddings"]


class Model(ABC):
    """A model that gives each sentence its subwords and its attention."""

    origin: dict[str, object]
    """What a dump says about the model."""
    layers: int
    """The number of layers that have attention."""
    heads: int
    """The number of heads in all layers together."""

    @property
    def identity(self) -> Identity:
        numbers: Any = self.origin.get("layer_numbers") or range(1, self.layers + 1)
        return Identity.of(self.origin, tuple(numbers), self.heads // self.layers)

    @abstractmethod
    def length(self, sentence: Reference) -> float:
        """Return the sentence's number of positions, or infinity if the model cannot read it."""

    @abstractmethod
    def attend(self, sentences: Sequence[Reference], states: KeepStates = False) -> list[Attended]:
        """Return each sentence's subwords and attention, and the `states` that are asked for."""

    def read(
        self, trees: Iterable[Reference], max_length: int, states: KeepStates = False
    ) -> Iterator[Attended]:
        """Yield each sentence. One that is empty or too long keeps its place, without attention."""
        window: list[tuple[Reference, bool]] = []
        cells = positions = too_long = read = 0
        for number, tree in enumerate(trees, 1):
            length = self.length(tree) if tree.words else 0
            fits = 0 < length <= max_length
            if fits and (problem := array_problem(self.heads, int(length))):
                raise BalustradeError(
                    f"sentence {number}: {problem}. Lower `max_length` to skip such sentences."
                )
            window.append((tree, fits))
            too_long += length > max_length
            read += fits
            cells += int(length) ** 2 if fits else 1
            positions += int(length) if fits else 0
            if (
                cells > min(WINDOW_CELLS, WINDOW_VALUES / self.heads)
                or positions > WINDOW_POSITIONS
            ):
                yield from self._attend_window(window, states)
                window, cells, positions = [], 0, 0
        yield from self._attend_window(window, states)
        skipped = f"{too_long} sentences are over {max_length} subwords, or the model's own limit"
        if not read:
            raise BalustradeError(
                f"no sentence can be read: {skipped if too_long else 'none has words'}"
            )
        if too_long:
            log.warning("%s, and were skipped", skipped)

    def _attend_window(
        self, window: Sequence[tuple[Reference, bool]], states: KeepStates
    ) -> Iterator[Attended]:
        """`window` has each sentence, and whether the model can read it."""
        results = iter(self.attend([tree for tree, fits in window if fits], states))
        for tree, fits in window:
            found = next(results) if fits else Attended(Sentence(tree.words, [], []), _NO_ATTENTION)
            multiword = tree.arcs.multiword_tokens() if tree.arcs else {}
            sentence = replace(found.sentence, multiword=multiword, verbatim=tree.verbatim)
            yield found._replace(sentence=sentence)


def word_states(layers: Sequence[NDArray[np.float32]], sentence: Sentence) -> States:
    """From each layer's positions x width, return each word's mean over its subwords, normalised.

    In a large model a few dimensions are thousands of times the others, and would overflow 16 bits.
    A layer that is narrower than the others, as ALBERT's embeddings are, is padded with zeros.
    """
    words = range(len(sentence.words))
    owns = np.array([[owner == word for owner in sentence.word_of] for word in words], np.float32)
    states = np.zeros((len(layers), len(words), max(each.shape[1] for each in layers)), np.float16)
    for layer, vectors in zip(states, layers, strict=True):
        sums = owns @ vectors
        lengths = np.sqrt(np.square(sums).mean(axis=1, keepdims=True))
        layer[:, : sums.shape[1]] = sums / np.where(lengths > 0, lengths, 1)
    return states


def weight_hashes(whole: nn.Module, reading: nn.Module) -> dict[str, str]:
    """Return the hashes by which a fitted parser knows its model, as fields of an `Identity`.

    `reading` is the part of the `whole` network that reads text.
    """
    return {"weights": _hash(whole, least_axes=2), "parameters": _hash(reading, least_axes=0)}


def _hash(network: nn.Module, least_axes: int) -> str:
    """Hash an even sample of each parameter. Attention never depends on BERT's pooler.

    The sample is rounded to bfloat16, so that loading a model in that precision changes nothing.
    """
    digest = 0
    for name, weights in sorted(network.named_parameters(), key=lambda named: named[0]):
        if weights.dim() >= least_axes and "pooler." not in name:
            values = _offloaded(network, name) if weights.is_meta else weights
            sample = values.detach().flatten()[:: 1 + values.numel() // HASHED_WEIGHTS]
            bits = sample.to("cpu", torch.bfloat16).contiguous().view(torch.int16)
            digest = zlib.crc32(bits.numpy().tobytes(), digest)
    return f"{digest:08x}"


def _offloaded(network: nn.Module, name: str) -> Tensor:
    from accelerate.utils import align_module_device  # slow to import

    with align_module_device(network.get_submodule(name.rpartition(".")[0])):
        return network.get_parameter(name)
