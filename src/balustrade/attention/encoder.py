"""Attention from the encoder of one of our own translators."""

from collections.abc import Sequence

import torch

from balustrade.attention.dump import EOS_TEXT, Attention, Sentence
from balustrade.files import StrPath
from balustrade.nmt.translator import Translator


class TranslatorEncoder:
    def __init__(self, folder: StrPath, device: torch.device | str = "cpu") -> None:
        translator = Translator.load(folder, device)
        self._model, self._subwords = translator.model, translator.subwords
        self.source = {"kind": "translator", **translator.about}

    def length(self, words: Sequence[str]) -> float:
        return len(self._subwords.encode(words))

    def attend(self, sentences: Sequence[Sequence[str]]) -> list[tuple[Sentence, Attention]]:
        """One at a time, so that a sentence's attention does not depend on its neighbours."""
        return [self._attend(words) for words in sentences]

    @torch.inference_mode()
    def _attend(self, words: Sequence[str]) -> tuple[Sentence, Attention]:
        subwords = self._subwords
        ids = subwords.encode(words)
        word_of = [index for index, word in enumerate(words) for _ in subwords.encode_word(word)]
        pieces = [*map(subwords.piece, ids[:-1]), EOS_TEXT]
        attention = self._model.encoder_attention(torch.tensor([ids], device=self._model.device))
        return Sentence(list(words), pieces, [*word_of, None]), attention[0].cpu().numpy()
