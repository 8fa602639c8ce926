"""Carries a reference's spans over to the words, and then the subwords, that a model read."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate

from balustrade.errors import BalustradeError
from balustrade.spans import Span
from balustrade.syntax.escapes import unescape
from balustrade.syntax.reference import Reference, regroup

_SPACE_OR_JOINT = re.compile(r"\s|(?<=[^_])_(?=[^_])")
_STRAIGHT_QUOTES = str.maketrans("“”„‘’", '"""\'\'')


def align_words(reference: Reference, words: Sequence[str]) -> Reference:
    """The same tree over `words`, which may cut the same characters at other places."""
    if reference.words == list(words):
        return reference
    for spell in (str, _spelling):
        theirs, ours = [spell(word) for word in reference.words], [spell(word) for word in words]
        if "".join(theirs) == "".join(ours):
            break
    else:
        raise BalustradeError(
            "the tree's words are not the dump's\n"
            f"  tree: {' '.join(reference.words)}\n  dump: {' '.join(words)}"
        )
    offsets = [0, *accumulate(map(len, theirs))]
    phrases = [*reference.spans, *((index, index, "") for index in range(len(theirs)))]
    in_characters = [(offsets[a], offsets[b + 1] - 1, label) for a, b, label in phrases]
    starts = [0, *accumulate(map(len, ours))][:-1]
    return Reference.of(words, regroup(in_characters, starts))


def _spelling(word: str) -> str:
    """A word's characters, less what treebanks and tokenisers write in different ways."""
    text = unicodedata.normalize("NFD", unescape(word)).translate(_STRAIGHT_QUOTES)
    return _SPACE_OR_JOINT.sub("", text)


def subword_spans(reference: Reference, word_of: Sequence[int | None]) -> set[Span]:
    """The paper's parse tree: each word is a phrase too, and EOS is a piece of the last word."""
    first: dict[int, int] = {}
    last: dict[int, int] = {}
    for position, word in enumerate(word_of):
        word = len(reference.words) - 1 if word is None else word
        first.setdefault(word, position)
        last[word] = position
    spans = {(first[a], last[b]) for a, b, _ in reference.spans}
    spans |= {(first[word], last[word]) for word in first}
    return {(a, b) for a, b in spans if a < b}
