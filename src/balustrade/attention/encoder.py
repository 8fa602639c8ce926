"""Attention from the encoder of one of our own translators."""

from collections.abc import Iterable, Sequence

import torch

from balustrade.attention.dump import EOS_TEXT, Attention, Sentence, write_dump
from balustrade.files import StrPath
from balustrade.nmt.translator import Translator


def dump_attention(
    model: StrPath, sentences: Iterable[Sequence[str]], output: StrPath, device: torch.device
) -> int:
    """Dump every encoder head's attention over sentences given as words."""
    translator = Translator.load(model, device)
    source = {"kind": "translator", **translator.about}
    return write_dump(output, (attend(translator, words) for words in sentences), source)


@torch.inference_mode()
def attend(translator: Translator, words: Sequence[str]) -> tuple[Sentence, Attention]:
    """One sentence at a time, so that its attention does not depend on its neighbours' lengths."""
    subwords = translator.subwords
    ids = subwords.encode(words)
    word_of = [index for index, word in enumerate(words) for _ in subwords.encode_word(word)]
    sentence = Sentence(list(words), [*map(subwords.piece, ids[:-1]), EOS_TEXT], [*word_of, None])
    source = torch.tensor([ids], device=translator.model.device)
    return sentence, translator.model.encoder_attention(source)[0].cpu().numpy()
