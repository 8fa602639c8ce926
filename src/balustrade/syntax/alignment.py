"""Carries a reference's spans over to the words, and then the subwords, that a model read."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, pairwise

from balustrade.errors import BalustradeError
from balustrade.syntax.escapes import unescape
from balustrade.syntax.reference import Phrase, Reference, regroup

WORD_LABEL = "(word)"

_SPACE_OR_JOINT = re.compile(r"\s|(?<=[^_])_(?=[^_])")
_STRAIGHT_QUOTES = str.maketrans("“”„‘’", '"""\'\'')


def align_words(reference: Reference, words: Sequence[str]) -> Reference:
    """Return the same tree over `words`, which may cut the same characters at other places."""
    if reference.words == list(words):
        return reference
    spellings: list[Callable[[str], str]] = [str, _spelling]
    if all(word == word.lower() for word in words):  # they may come from an uncased tokeniser
        spellings.append(_uncased)
    for spell in spellings:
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
    bounds = [0, *accumulate(map(len, ours))]
    tagged = None
    if reference.tagged is not None:
        marks = {at for word in reference.tagged for at in range(offsets[word], offsets[word + 1])}
        tagged = [i for i, ends in enumerate(pairwise(bounds)) if marks.issuperset(range(*ends))]
    arcs = reference.arcs
    if arcs:  # each word goes to the new token that has its old token's first character
        starts = (offsets[token] for token in arcs.token_of)
        arcs = replace(arcs, token_of=[bisect_right(bounds[:-1], at) - 1 for at in starts])
    aligned = Reference.of(words, regroup(in_characters, bounds[:-1]), tagged, arcs)
    return replace(aligned, verbatim=reference.verbatim)


def align_stripped(reference: Reference, words: Sequence[str]) -> Reference:
    """Return the same tree over words that lost their punctuation, by tags or by characters."""
    with suppress(BalustradeError):
        return align_words(reference.without(reference.punctuation), words)
    untagged = Reference(reference.words, reference.spans)
    return align_words(reference.without(untagged.punctuation), words)


def _spelling(word: str) -> str:
    """Return a word's characters, less what treebanks and tokenisers write in different ways."""
    text = unicodedata.normalize("NFD", unescape(word)).translate(_STRAIGHT_QUOTES)
    return _SPACE_OR_JOINT.sub("", text)


def _uncased(word: str) -> str:
    """Return a word's spelling without case and accents, both of which an uncased BERT drops."""
    return "".join(
        each for each in _spelling(word).casefold() if unicodedata.category(each) != "Mn"
    )


def subword_phrases(reference: Reference, word_of: Sequence[int]) -> list[Phrase]:
    """Return the paper's parse tree, over positions that belong to these words.

    A word is a phrase too.
    """
    starts = [bisect_left(word_of, word) for word in range(len(reference.words) + 1)]
    phrases = [(starts[a], starts[b + 1] - 1, label) for a, b, label in reference.spans]
    return phrases + [(a, end - 1, WORD_LABEL) for a, end in pairwise(starts) if end - a > 1]
