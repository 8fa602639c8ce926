"""Lays another parser's tree over a reference's words.

The parser may have cut the words at other places, lowered their case, left out punctuation,
masked the digits, or written `à le` for `au`.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from balustrade.errors import BalustradeError
from balustrade.syntax.alignment import align_words
from balustrade.syntax.escapes import unescape
from balustrade.syntax.reference import Phrase, Reference, is_punctuation, regroup

# How parsers mask numbers: a pattern, and what takes its place.
_MASKS = [(r"\d+", "N"), (r"\d[\d,.]*", "N"), (r"\d", "N"), (r"\d", "0"), (r"\d", "#")]
_MASKED = "has its digits masked"
_OPENED = "has the parts of multiword tokens, such as `à le` for `au`"


@dataclass(frozen=True)
class Overlay:
    phrases: list[Phrase]
    """Over the reference's words."""
    missing: frozenset[int]
    """The reference's words that the tree lacks. Each is in the phrases of the word before it."""
    note: str | None = None
    """How its words differ, beyond their case and their boundaries."""


def overlay(tree: Reference, reference: Reference, may_lack_punctuation: bool) -> Overlay | None:
    """Return the tree over the reference's words, or None if it is of another sentence."""
    for words, note in variants(reference.words):
        if laid := _overlay(tree, replace(reference, words=words), may_lack_punctuation):
            return replace(laid, note=note)
    if not ((arcs := reference.arcs) and arcs.multiword_tokens()):
        return None
    marks = [word for word, token in enumerate(arcs.token_of) if token in reference.punctuation]
    if not (laid := overlay(tree, Reference.of(arcs.words, [], marks), may_lack_punctuation)):
        return None
    starts = [bisect_left(arcs.token_of, token) for token in range(len(reference.words))]
    missing = frozenset(arcs.token_of[word] for word in laid.missing)
    return Overlay([*regroup(laid.phrases, starts)], missing, _OPENED)


def variants(words: list[str]) -> Iterator[tuple[list[str], str | None]]:
    """Yield the words as they are, and then with their digits masked in each way, with a note."""
    yield words, None
    for pattern, mask in _MASKS:
        if (masked := [re.sub(pattern, mask, word) for word in words]) != words:
            yield masked, _MASKED


def _overlay(tree: Reference, reference: Reference, may_lack_punctuation: bool) -> Overlay | None:
    for ours, theirs in _spellings(tree, reference, may_lack_punctuation):
        kept = [index for index, word in enumerate(theirs) if word]
        empty = [index for index, word in enumerate(ours) if not word]
        aligned = _aligned(Reference(ours, tree.spans).without(empty), [theirs[i] for i in kept])
        if aligned is not None:
            starts = [0, *kept[1:], len(theirs)]
            phrases = [(starts[a], starts[b + 1] - 1, label) for a, b, label in aligned.spans]
            return Overlay(phrases, frozenset(range(len(theirs))) - {*kept})
    return None


def same_words(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether they are the same words, one by one, but for their case and escapes."""
    if len(ours) != len(theirs):
        return False
    pairs = zip(_lower(ours), _lower(theirs), strict=True)
    return all(_aligned(Reference([our], []), [their]) is not None for our, their in pairs)


def _spellings(
    tree: Reference, reference: Reference, may_lack_punctuation: bool
) -> Iterator[tuple[list[str], list[str]]]:
    """Yield both sides' words, with more and more punctuation gone. A word may become empty."""
    ours, theirs = _lower(tree.words), _lower(reference.words)
    yield ours, theirs
    if may_lack_punctuation:
        tagged = reference.punctuation
        untagged = ["" if index in tagged else word for index, word in enumerate(theirs)]
        yield ours, untagged
        yield _without_marks(ours), _without_marks(theirs)
        yield _without_marks(ours), _without_marks(untagged)


def _lower(words: Sequence[str]) -> list[str]:
    return [unescape(word).lower() for word in words]


def _without_marks(words: Sequence[str]) -> list[str]:
    return ["".join(each for each in word if not is_punctuation(each)) for word in words]


def _aligned(tree: Reference, words: Sequence[str]) -> Reference | None:
    try:
        return align_words(tree, words)
    except BalustradeError:
        return None
