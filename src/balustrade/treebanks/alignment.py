"""Carries a tree over to another tokenisation of its sentence: other words, or subwords."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from balustrade.support.errors import BalustradeError
from balustrade.treebanks.display import unescape
from balustrade.treebanks.reference import Phrase, Reference, is_punctuation, regroup

WORD_LABEL = "(word)"

_SPACE_OR_JOINT = re.compile(r"\s|(?<=[^_])_(?=[^_])")
_STRAIGHT_QUOTES = str.maketrans("“”„‘’", '"""\'\'')
# How parsers mask numbers: a pattern, and what takes its place.
_DIGIT_MASKS = [(r"\d+", "N"), (r"\d[\d,.]*", "N"), (r"\d", "N"), (r"\d", "0"), (r"\d", "#")]
_MASKED = "has its digits masked"
_EXPANDED = "has the parts of multiword tokens, such as `à le` for `au`"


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
    """Return the tree's phrases over subwords, given each subword's word.

    As in the paper, a word of several subwords is a phrase too.
    """
    starts = [bisect_left(word_of, word) for word in range(len(reference.words) + 1)]
    phrases = [(starts[a], starts[b + 1] - 1, label) for a, b, label in reference.spans]
    return phrases + [(a, end - 1, WORD_LABEL) for a, end in pairwise(starts) if end - a > 1]


@dataclass(frozen=True)
class Overlay:
    """Another parser's tree, aligned with a reference's words."""

    phrases: list[Phrase]
    """The tree's phrases, as indices into the reference's words."""
    missing: frozenset[int]
    """The reference's words that the tree lacks. Each is in the phrases of the word before it."""
    note: str | None = None
    """How its words differ, beyond their case and their boundaries."""


def overlay(tree: Reference, reference: Reference, may_lack_punctuation: bool) -> Overlay | None:
    """Return another parser's tree over the reference's words, or None for another sentence.

    The parser may have cut the words at other places, lowered their case, left out punctuation,
    masked the digits, or written `à le` for `au`.
    """
    for words, note in digit_maskings(reference.words):
        if laid := _overlay(tree, replace(reference, words=words), may_lack_punctuation):
            return replace(laid, note=note)
    if not ((arcs := reference.arcs) and arcs.multiword_tokens()):
        return None
    marks = [word for word, token in enumerate(arcs.token_of) if token in reference.punctuation]
    if not (laid := overlay(tree, Reference.of(arcs.words, [], marks), may_lack_punctuation)):
        return None
    starts = [bisect_left(arcs.token_of, token) for token in range(len(reference.words))]
    missing = frozenset(arcs.token_of[word] for word in laid.missing)
    return Overlay([*regroup(laid.phrases, starts)], missing, _EXPANDED)


def digit_maskings(words: list[str]) -> Iterator[tuple[list[str], str | None]]:
    """Yield the words as they are, and then with their digits masked in each way, with a note."""
    yield words, None
    for pattern, mask in _DIGIT_MASKS:
        if (masked := [re.sub(pattern, mask, word) for word in words]) != words:
            yield masked, _MASKED


def same_words(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether they are the same words, one by one, but for their case and escapes."""
    if len(ours) != len(theirs):
        return False
    pairs = zip(_lower(ours), _lower(theirs), strict=True)
    return all(_aligned(Reference([our], []), [their]) is not None for our, their in pairs)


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
