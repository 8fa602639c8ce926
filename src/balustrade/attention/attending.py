"""Dumps a model's attention over a text or over a treebank's sentences."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from tqdm import tqdm

from balustrade.attention.dump import Attention, Sentence, write_dump
from balustrade.attention.encoder import TranslatorEncoder
from balustrade.corpus import tokenise as moses
from balustrade.devices import claim_device
from balustrade.errors import BalustradeError
from balustrade.files import StrPath, refuse_to_overwrite
from balustrade.limits import MAX_LENGTH
from balustrade.nmt.translator import SUBWORDS, WEIGHTS
from balustrade.syntax.reference import Reference
from balustrade.syntax.treebank import Treebank
from balustrade.text import read_lines
from balustrade.threads import thread_count

log = logging.getLogger(__name__)

# The sentences that go to a model together have at most this many cells in each head.
WINDOW_CELLS = 300_000
# A no-break space stays inside its word, as it does in a treebank.
_WORD = re.compile(r"\S(?:[\xa0\u2007\u202f]*\S)*")


class Encoder(Protocol):
    @property
    def source(self) -> Mapping[str, object]:
        """What the dump says about the model."""

    def length(self, words: Sequence[str]) -> float:
        """The sentence's positions; infinity if the model cannot read it."""

    def attend(self, sentences: Sequence[Sequence[str]]) -> list[tuple[Sentence, Attention]]: ...


def attend(
    model: StrPath,
    output: StrPath,
    *,
    sentences: Iterable[str | Sequence[str]] | None = None,
    text: StrPath | None = None,
    reference: StrPath | None = None,
    tokenise: str | None = None,
    prefix: str = "",
    strip_punctuation: bool = False,
    untrained: int | None = None,
    hardened: bool = False,
    name: str | None = None,
    max_length: int = MAX_LENGTH,
    encoding: str = "utf-8",
    device: str = "auto",
    threads: int | None = None,
) -> int:
    """Dump the attention of a translator or a Hugging Face model; return the number of sentences.

    The model reads `sentences`, the lines of `text`, or the words of the trees in `reference`.
    Spaces separate words, unless `tokenise` names the language of raw text. A sentence that is
    empty or too long keeps its place, without attention. `untrained` is a seed for random weights.
    """
    if [sentences, text, reference].count(None) != 2:
        raise BalustradeError("give the sentences in one way: as a text, or as reference trees")
    refuse_to_overwrite(output, text, reference)
    trees: Iterable[Reference]
    if reference is not None:
        trees = Treebank(reference, encoding=encoding)
    else:
        lines = [sentences] if isinstance(sentences, str) else sentences or ()
        lines = lines if text is None else read_lines(text, encoding)
        trees = (Reference(_words(line, tokenise), []) for line in lines)
    words = (
        (tree.without(tree.punctuation) if strip_punctuation else tree).words for tree in trees
    )
    with claim_device(device, thread_count(threads)) as claimed:
        encoder = _load(Path(model).expanduser(), claimed, prefix, untrained)
        source = {**encoder.source, "strip_punctuation": strip_punctuation}
        source |= {"name": name} if name else {}
        shown = tqdm(words, "attending", unit=" sentences", leave=False, disable=None)
        return write_dump(output, _attended(encoder, shown, max_length), source, hardened)


def _words(sentence: str | Sequence[str], language: str | None) -> list[str]:
    if not isinstance(sentence, str):
        return [word for word in sentence if word.strip()]
    return _WORD.findall(moses.tokenise(sentence, language) if language else sentence)


def _load(model: Path, device: torch.device, prefix: str, untrained: int | None) -> Encoder:
    if (model / WEIGHTS).exists() or (model / SUBWORDS).exists():
        if prefix or untrained is not None:
            raise BalustradeError(
                f"{model}: a translator takes no prefix, and its untrained twin is rand.init"
            )
        return TranslatorEncoder(model, device)
    from balustrade.attention.pretrained import PretrainedEncoder  # loads transformers

    return PretrainedEncoder(str(model), device, prefix, untrained)


def _attended(
    encoder: Encoder, sentences: Iterable[list[str]], max_length: int
) -> Iterator[tuple[Sentence, Attention]]:
    window: list[tuple[list[str], bool]] = []
    cells = too_long = read = 0.0

    def flush() -> Iterator[tuple[Sentence, Attention]]:
        results = iter(encoder.attend([words for words, fits in window if fits]))
        for words, fits in window:
            yield (
                next(results) if fits else (Sentence(words, [], []), np.empty((0,) * 4, np.float32))
            )
        window.clear()

    for words in sentences:
        length = encoder.length(words) if words else 0
        window.append((words, 0 < length <= max_length))
        too_long, read = too_long + (length > max_length), read + window[-1][1]
        cells += length**2 if window[-1][1] else 1
        if cells > WINDOW_CELLS:
            yield from flush()
            cells = 0
    yield from flush()
    skipped = f"{too_long:.0f} sentences are over {max_length} subwords, or the model's own limit"
    if not read:
        raise BalustradeError(
            f"no sentence can be read: {skipped if too_long else 'none has words'}"
        )
    if too_long:
        log.warning("%s, and were skipped", skipped)
