"""The task of one of our translators: its loss on given translations, and the BLEU of its own."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from balustrade.corpus.subwords import PAD, Sentences
from balustrade.corpus.tokenise import detokenise, words_of_each
from balustrade.interventions.hooks import translator_layers
from balustrade.interventions.material import Item, Material
from balustrade.interventions.task import DIAGONAL_SENTENCES, Measured, Task, ratio
from balustrade.nmt.batches import Bitext, sorted_batches
from balustrade.nmt.translator import Translator, translate
from balustrade.scoring.bleu import resampled_bleu
from balustrade.scoring.bootstrap import Floats
from balustrade.support.errors import BalustradeError

BATCH_TOKENS = 1024


class TranslationTask(Task):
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
        self._bitext = Bitext(*map(Sentences.of, zip(*map(ids, self.items), strict=True)))
        self.subwords = self._bitext.target.lengths.astype(np.float64)
        self._language = languages[1]
        self._references = [
            detokenise(target, self._language) if tokenised else target for _, target in self.items
        ]

    def run(self) -> Measured:
        losses = np.empty(len(self.items))
        for batch in sorted_batches(self._bitext.lengths, BATCH_TOKENS, self._max_length):
            losses[batch] = self._losses(batch)
        return Measured({"loss": ratio(losses, self.subwords), "bleu": self._bleu()})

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
            source.lengths[:DIAGONAL_SENTENCES], BATCH_TOKENS, self._max_length
        ):
            attention = model.encoder_attention(model.to_device(source.padded(batch)))
            # Padding gets no attention, so its place on the diagonal adds nothing.
            sums.append(attention.diagonal(dim1=-2, dim2=-1).sum(dim=(0, -1)))
        return np.asarray(torch.stack(sums).sum(dim=0).cpu(), np.float64)
