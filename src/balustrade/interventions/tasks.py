"""A task: a model, the sentences that it is run on, and how well it does on them.

The task of our own translators is here. Those of pretrained models are in `pretrained_tasks.py`,
which loads transformers.
"""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from balustrade.corpus.subwords import PAD, EncodedSentences
from balustrade.corpus.tokenise import detokenise, words_of_each
from balustrade.interventions.effects import Accuracy, Measure
from balustrade.interventions.hooks import Layers, translator_layers
from balustrade.interventions.material import Item, Material
from balustrade.nmt.batches import Bitext, sorted_batches
from balustrade.nmt.translator import Translator, translate
from balustrade.scoring import bootstrap
from balustrade.scoring.bleu import resampled_bleu
from balustrade.scoring.bootstrap import Floats
from balustrade.support.errors import BalustradeError

log = logging.getLogger(__name__)

# The most diagonal heads are found on the first so many sentences.
DIAGONAL_SENTENCES = 200
_BATCH_TOKENS = 1024
NEEDS_TARGET = "is a translator; give a `text` and its `target`, or `arcs` and their `target`"


@dataclass(frozen=True)
class TaskScores:
    """The scores of one pass over the sentences."""

    values: dict[Measure, Floats]
    """Each measure's value, and then its value in each of the bootstrap's resamples."""
    paradigms: dict[str, Accuracy] = field(default_factory=dict)


class Task(ABC):
    """Runs a model on the items that it can read, with hooks on its `layers`."""

    measure: Measure = "loss"
    """The measure that the task is judged by."""
    causal = False
    subwords: Floats
    """For each item, the number of subwords that its loss is summed over."""

    def __init__(
        self, model: str, layers: Layers, material: Material, usable: Callable[[Item], bool]
    ) -> None:
        """Keep the items that are `usable`, and count the others as skipped."""
        self.model, self.layers, self.material = model, layers, material.name
        kept = [all(item) and usable(item) for item in material.items]
        self.items = list(compress(material.items, kept))
        self.trees = list(compress(material.trees, kept))
        self.paradigms = list(compress(material.paradigms, kept))
        self.skipped = len(kept) - len(self.items)
        why = "empty, or over `max_length` or the model's own limit"
        if material.kind == "pairs":
            why += ", or the same subwords as the other of its pair"
        if not self.items:
            raise BalustradeError(f"{material.name}: has no sentence that is not {why}")
        if self.skipped:
            log.warning(
                "%s: skipped %d lines with a sentence that is %s", material.name, self.skipped, why
            )

    @abstractmethod
    def run(self) -> TaskScores:
        """Run the model on every item, and return its scores."""

    @abstractmethod
    def diagonals(self) -> Floats:
        """Return layers x heads: the attention that positions give to themselves, in all."""

    @abstractmethod
    def word_of(self, index: int) -> Sequence[int | None]:
        """Return the word at each position that the model reads of a tree's sentence."""

    @abstractmethod
    def cut_losses(self, index: int, cells: Tensor) -> Floats:
        """Return an item's loss in each pass. `cells`, passes x n x n, get no attention."""


class TranslationTask(Task):
    """One of our translators: its loss on given translations, and the BLEU of its own."""

    def __init__(self, translator: Translator, name: str, bitext: Material) -> None:
        tokenised, max_length = bitext.tokenised, bitext.max_length
        if "languages" not in translator.about:
            raise BalustradeError(f"{name}: is untrained, and translates nothing")
        self._translator, self._model, self._max_length = translator, translator.model, max_length
        languages = translator.about["languages"]
        vocabularies = translator.subwords, translator.target_subwords or translator.subwords

        raw = [not (tokenised or bitext.trees), not tokenised]
        names = bitext.name, f"the translation of {bitext.name}"
        sides = [
            [
                translator.truecase(words, languages[side])
                for words in words_of_each(
                    texts, languages[side] if raw[side] else None, names[side]
                )
            ]
            for side, texts in enumerate(zip(*bitext.items, strict=True))
        ]
        self._words = dict(zip(bitext.items, zip(*sides, strict=True), strict=True))

        def ids(item: Item) -> list[list[int]]:
            return [
                own.encode(words)
                for own, words in zip(vocabularies, self._words[item], strict=True)
            ]

        layers = translator_layers(translator.model)
        super().__init__(name, layers, bitext, lambda item: max(map(len, ids(item))) <= max_length)
        self._bitext = Bitext(*map(EncodedSentences.of, zip(*map(ids, self.items), strict=True)))
        self.subwords = self._bitext.target.lengths.astype(np.float64)
        self._language = languages[1]
        self._references = [
            detokenise(target, self._language) if tokenised else target for _, target in self.items
        ]

    def run(self) -> TaskScores:
        losses = np.empty(len(self.items))
        for batch in sorted_batches(self._bitext.lengths, _BATCH_TOKENS, self._max_length):
            losses[batch] = self._losses(batch)
        return TaskScores({"loss": resampled_ratio(losses, self.subwords), "bleu": self._bleu()})

    def word_of(self, index: int) -> Sequence[int | None]:
        words, pieces = self._words[self.items[index]][0], self._translator.subwords.encode_word
        return [*(number for number, word in enumerate(words) for _ in pieces(word)), None]

    def cut_losses(self, index: int, cells: Tensor) -> Floats:
        with self.layers.cut(cells):
            return self._losses(np.full(len(cells), index))

    @torch.inference_mode()
    def _losses(self, batch: NDArray[np.int64]) -> Floats:
        """Return these translations' cross-entropy, without label smoothing."""
        model, bitext = self._model, self._bitext
        source = model.to_device(bitext.source.padded(batch))
        target = model.to_device(bitext.target.padded(batch))
        logits = model.logits(model(source, target)).flatten(0, 1)
        each = functional.cross_entropy(
            logits, target.flatten(), ignore_index=PAD, reduction="none"
        )
        return np.asarray(each.view_as(target).sum(dim=1).cpu(), np.float64)

    def _bleu(self) -> Floats:
        translations = translate(self._model, self._bitext.source, self._max_length)
        texts = [detokenise(self._translator.decode(ids), self._language) for ids in translations]
        return resampled_bleu(texts, self._references) / 100

    @torch.inference_mode()
    def diagonals(self) -> Floats:
        model, source = self._model, self._bitext.source
        sums = []
        for batch in sorted_batches(
            source.lengths[:DIAGONAL_SENTENCES], _BATCH_TOKENS, self._max_length
        ):
            attention = model.encoder_attention(model.to_device(source.padded(batch)))
            # Padding gets no attention, so its place on the diagonal adds nothing.
            sums.append(attention.diagonal(dim1=-2, dim2=-1).sum(dim=(0, -1)))
        return np.asarray(torch.stack(sums).sum(dim=0).cpu(), np.float64)


def resampled_ratio(numerators: Floats, denominators: Floats) -> Floats:
    """Return the ratio of two sums over sentences, and then that ratio in each resample."""
    sums = bootstrap.totals(np.column_stack([numerators, denominators]))
    return sums[:, 0] / sums[:, 1]
