"""Where the spaces stand in a sentence that a model reads as it was written."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from balustrade.treebanks.reference import Reference, joined, spaces_after

log = logging.getLogger(__name__)
is_unspaced = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uff65\U00020000-\U0003ffff]"
).match


def text_of(words: Sequence[str], line: str) -> str:
    """Return the words with the line's spaces, but for those that segment Chinese and its like."""
    spaces = spaces_after([*map(_plain, words)], _plain(line)) or [True] * len(words)
    for index, (word, following) in enumerate(pairwise(words)):
        spaces[index] &= not (is_unspaced(word[-1]) or is_unspaced(following[0]))
    return joined(words, spaces)


def _plain(text: str) -> str:
    """Make the two changes that tokenising makes."""
    return unicodedata.normalize("NFC", text).replace("’", "'")


def with_texts(trees: Iterable[Reference]) -> Iterator[Reference]:
    """Yield the trees, each with a text. One that has none gets our spaces, and a warning."""
    warned = False
    for number, tree in enumerate(trees, 1):
        if tree.text is not None or not tree.words:
            yield tree
            continue
        if not warned:
            log.warning(
                "sentence %d is the first whose text as written is unknown: such sentences keep a "
                "space between words, except in a script that has none",
                number,
            )
            warned = True
        yield replace(tree, text=text_of(tree.words, " ".join(tree.words)))


def warn_of_our_spaces(trees: Iterable[Reference]) -> Iterator[Reference]:
    """Yield the trees, and warn at the first that is mostly in a script without spaces."""
    rest = iter(trees)
    for tree in rest:
        yield tree
        if 2 * sum(bool(is_unspaced(word[0])) for word in tree.words) > len(tree.words):
            log.warning(
                "this script has no spaces between words, but the model reads it with them. "
                "Give `--as-written` to leave them out."
            )
            break
    yield from rest
