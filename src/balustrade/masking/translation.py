"""The task of one of our translators: its loss on given translations, and the BLEU of its own."""

import numpy as np
import torch
from torch.nn import functional

from balustrade.corpus.ids import Sentences
from balustrade.corpus.subwords import PAD
from balustrade.corpus.tokenise import detokenise, tokenise
from balustrade.errors import BalustradeError
from balustrade.masking.effects import Measure
from balustrade.masking.hooks import translator_layers
from balustrade.masking.material import Material
from balustrade.masking.task import DIAGONAL_SENTENCES, Task, ratio
from balustrade.nmt.batches import Bitext, sorted_batches
from balustrade.nmt.decoding import translate
from balustrade.nmt.translator import Translator
from balustrade.scoring.bleu import resampled_bleu
from balustrade.statistics.bootstrap import Floats

BATCH_TOKENS = 1024


class TranslationTask(Task):
    def __init__(self, translator: Translator, name: str, bitext: Material) -> None:
        tokenised, max_length = bitext.tokenised, bitext.max_length
        if "languages" not in translator.about:
            raise BalustradeError(f"{name}: is untrained, and translates nothing")
        self._translator, self._model, self._max_length = translator, translator.model, max_length
        languages = translator.about["languages"]
        vocabularies = translator.subwords, translator.target_subwords or translator.subwords

        def ids(text: str, side: int) -> list[int]:
            words = text if tokenised else tokenise(text, languages[side])
            return vocabularies[side].encode(words.split())

        layers = translator_layers(translator.model)
        super().__init__(name, layers, bitext, lambda *given: len(ids(*given)) <= max_length)
        self._bitext = Bitext(
            Sentences.of(ids(source, 0) for source, _ in self.items),
            Sentences.of(ids(target, 1) for _, target in self.items),
        )
        self._language = languages[1]
        self._references = [
            detokenise(target, self._language) if tokenised else target for _, target in self.items
        ]

    def run(self) -> dict[Measure, Floats]:
        lengths = self._bitext.target.lengths.astype(np.float64)
        return {"loss": ratio(self._losses(), lengths), "bleu": self._bleu()}

    @torch.inference_mode()
    def _losses(self) -> Floats:
        """Return each translation's cross-entropy, without label smoothing."""
        model, bitext = self._model, self._bitext
        losses = np.empty(len(self.items))
        for batch in sorted_batches(bitext.lengths, BATCH_TOKENS, self._max_length):
            source = model.to_device(bitext.source.padded(batch))
            target = model.to_device(bitext.target.padded(batch))
            logits = model.logits(model(source, target)).flatten(0, 1)
            each = functional.cross_entropy(
                logits, target.flatten(), ignore_index=PAD, reduction="none"
            )
            losses[batch] = each.view_as(target).sum(dim=1).cpu().numpy()
        return losses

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
