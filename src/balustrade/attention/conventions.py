"""Tells from all of a user's subwords how they are marked, and whether some are special tokens.

The authors' format has no special tokens, so there `</s>` or `##tag` is a word like any other.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from balustrade.attention.pieces import (
    CONTINUES,
    DECODED,
    ENDS_OF_SENTENCE,
    SCHEMES,
    Pieces,
    continued_words,
    is_special,
    marked_words,
    text_places,
)
from balustrade.attention.source import EOS_TEXT, Sentence
from balustrade.errors import BalustradeError, check_choice

AUTHORS = "authors"
# Tokenisers mark more than this share of their pieces, and in text the marks are rarer.
LEAST_SHARE_MARKED = 0.02


@dataclass(frozen=True)
class Convention:
    scheme: str
    """`authors`, or one of `SCHEMES`."""
    has_specials: bool

    @classmethod
    def named(cls, scheme: str) -> Self:
        check_choice("subwords", scheme, ["auto", AUTHORS, *SCHEMES])
        return cls(scheme, has_specials=scheme != AUTHORS)

    def read(self, pieces: Pieces, size: int) -> tuple[Sentence, list[int]]:
        """Return the sentence, and the places of its positions in a matrix of `size` rows."""
        text = text_places(pieces) if self.has_specials else range(len(pieces))
        subwords = [pieces[place] for place in text]
        if not subwords:
            raise BalustradeError("has only special tokens")
        if self.has_specials and (inner := next(filter(is_special, subwords), None)):
            raise BalustradeError(f"has {inner} inside it; give one sentence at a time")
        if size == len(subwords):  # there are no special tokens, or all were sliced off
            kept = list(range(size))
        elif size == len(pieces):
            ends = [at for at in range(text.stop, size) if pieces[at] in ENDS_OF_SENTENCE]
            kept = [*text, *ends[:1]]
        elif size == len(pieces) + 1 and not self.has_specials:
            kept = list(range(size))
        else:
            advice = ". Give a subword for each, special tokens too" if self.has_specials else ""
            raise BalustradeError(f"has {size} positions for {len(pieces)} subwords{advice}")
        if self.scheme == AUTHORS:
            words, word_of = continued_words(subwords)
        else:
            words, word_of = marked_words(subwords, self.scheme)
        if len(kept) > len(subwords):
            return Sentence(words, [*subwords, EOS_TEXT], [*word_of, None]), kept
        return Sentence(words, subwords, [*word_of]), kept


def guess_convention(sentences: Sequence[Pieces], unnamed_eos: bool, sliced: bool) -> Convention:
    """Return the convention that the sentences show, or refuse them if they leave it open.

    `unnamed_eos` says that the matrices have one position more than there are subwords, as only
    the authors' have. `sliced` says that they have lost columns, as the authors' never have.
    """
    texts = [[pieces[place] for place in text_places(pieces)] for pieces in sentences]
    texts = [text for text in texts if text]
    marks = {name: scheme.marks(texts) for name, scheme in SCHEMES.items()}
    if marks[DECODED]:
        return Convention.named(DECODED)
    name = max(marks, key=marks.__getitem__)
    continued = sum(p.endswith(CONTINUES) and p != CONTINUES for text in texts for p in text[:-1])
    marked = marks[name] > continued
    possible = marked and all(map(SCHEMES[name].could_write, texts))
    common = marks[name] >= max(2, LEAST_SHARE_MARKED * sum(map(len, texts)))

    if unnamed_eos:
        return Convention.named(name if possible and common else AUTHORS)
    framed = [pieces for pieces in sentences if len(text_places(pieces)) < len(pieces)]
    mostly_framed = 2 * len(framed) > len(sentences)
    if mostly_framed and (sliced or (marked and common) or _frames_are_plain(framed)):
        return Convention(name if marked else AUTHORS, has_specials=True)
    if possible and (common or sliced or mostly_framed):
        return Convention.named(name)
    # A sliced sentence may start inside a word, but nothing makes byte-level BPE unreadable.
    ruled_out = name == "bytes" and not any(map(SCHEMES[name].could_write, texts))
    if possible or (marked and common and not ruled_out):
        raise _undecided(f"are marked as `{name}` marks them, or are words that look so", name)
    if mostly_framed and not any(is_special(piece) for text in texts for piece in text):
        raise _undecided("start or end with a special token, or with a word like one", "wordpiece")
    return Convention.named(AUTHORS)


def split_lines(lines: Sequence[str], scheme: str) -> list[list[str]]:
    """Return each line's subwords. Only `decoded` ones make something of a second space."""
    if scheme == DECODED:
        return [re.findall(r" ( ?[^ ]+| )", f" {line.rstrip()}") for line in lines]
    split = [
        [each for each in re.findall(r"\S+", line, re.ASCII) if each.strip()] for line in lines
    ]
    gaps = [len(gap) for line in lines for gap in re.findall(" +", line.strip())]
    if scheme == "auto" and 1 in gaps and gaps.count(2) >= max(2, len(gaps) / 3):
        continued = any(piece.endswith(CONTINUES) for pieces in split for piece in pieces)
        if not continued and not any(each.marks(split) for each in SCHEMES.values()):
            raise _undecided("that follow two spaces are the ones that start a word", DECODED)
    return split


def _frames_are_plain(framed: Sequence[Pieces]) -> bool:
    """Tell whether the tokens at the ends of these sentences can hardly be words."""
    first, last = framed[0][0], framed[0][-1]
    several = len(set(map(tuple, framed))) > 1
    return (
        several or first == "[CLS]" or last == "[SEP]" or (is_special(first) and is_special(last))
    )


def _undecided(doubt: str, scheme: str) -> BalustradeError:
    return BalustradeError(
        f"it cannot be told whether the subwords {doubt}. Set `subwords` (--subwords) to "
        f"`{scheme}` if a tokeniser wrote them so, or to `{AUTHORS}` to take them as text."
    )
