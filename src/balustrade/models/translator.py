"""The encoder of one of our own translators, as a model."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

import torch

from balustrade.attention.source import EOS_TEXT, Attended, Sentence
from balustrade.models.context_free import ContextFree
from balustrade.models.model import KeepStates, Model, weight_hashes, word_states
from balustrade.nmt.translator import Translator
from balustrade.treebanks.reference import Reference


class TranslatorModel(Model):
    def __init__(
        self,
        translator: Translator,
        folder: str = "",
        context_free: bool = False,
        language: str | None = None,
    ) -> None:
        """Only an untrained translator, which reads every language, may need the `language`."""
        source, _target = translator.about.get("languages", (language, None))
        self._truecase = partial(translator.truecase, language=source)
        self._network, self._subwords = translator.model, translator.subwords
        self._context_free = ContextFree(folder, self._network.encoder) if context_free else None
        self.layers = self._network.shape.encoder_layers
        self.heads = self.layers * self._network.shape.heads
        self.origin = {
            "kind": "translator",
            **translator.about,
            "model": folder,
            "context_free": context_free,
            **weight_hashes(self._network, self._network),
        }

    def length(self, sentence: Reference) -> float:
        return len(self._subwords.encode(self._truecase(sentence.words)))

    def attend(self, sentences: Sequence[Reference], states: KeepStates = False) -> list[Attended]:
        # One at a time, so that a sentence's attention does not depend on its neighbours.
        return [self._attend(each.words, states) for each in sentences]

    @torch.inference_mode()
    def _attend(self, words: Sequence[str], states: KeepStates) -> Attended:
        subwords, network, read = self._subwords, self._network, self._truecase(words)
        ids = subwords.encode(read)
        word_of = [index for index, word in enumerate(read) for _ in subwords.encode_word(word)]
        pieces = [*map(subwords.piece, ids[:-1]), EOS_TEXT]
        if self._context_free:
            self._context_free.reset()
        sentence = Sentence(list(words), pieces, [*word_of, None])
        source = torch.tensor([ids], device=network.device)
        vectors = [network.embedding(source)]
        with ExitStack() as hooks:
            for layer in network.encoder if states is True else ():
                hooks.enter_context(layer.register_forward_hook(lambda _, __, y: vectors.append(y)))
            attention = network.encoder_attention(source)[0].cpu().numpy()
        kept = (
            word_states([each[0].cpu().numpy() for each in vectors], sentence) if states else None
        )
        return Attended(sentence, attention, kept)
