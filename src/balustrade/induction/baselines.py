"""Trees that never look at attention."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby

from balustrade.treebanks.reference import Span


def lbal(size: int) -> list[Span]:
    """Return the left-balanced tree, which pairs neighbours from the left, level by level."""
    level = [(leaf, leaf) for leaf in range(size)]
    spans: list[Span] = []
    while len(level) > 1:
        pairs = [(left[0], right[1]) for left, right in zip(level[::2], level[1::2], strict=False)]
        spans += pairs
        level = pairs + level[2 * len(pairs) :]
    return sorted(spans)


def rbal(size: int) -> list[Span]:
    """Return the right-balanced tree: the mirror image of `lbal`."""
    return sorted((size - 1 - last, size - 1 - first) for first, last in lbal(size))


def lbranch(size: int) -> list[Span]:
    return [(0, last) for last in range(1, size)]


def rbranch(size: int) -> list[Span]:
    return [(first, size - 1) for first in range(size - 1)]


_SHAPES: dict[str, Callable[[int], list[Span]]] = {
    shape.__name__: lru_cache(maxsize=512)(shape) for shape in (lbal, rbal, lbranch, rbranch)
}
BASELINES = (*_SHAPES, "words+rbal", "words+rbranch")
# For dependency trees: each word's head is the next word, or the previous one.
CHAINS = ("next", "previous")


def chain_heads(name: str, size: int) -> list[int]:
    """Return each word's head, as in CoNLL, under the baseline `next` or `previous`."""
    return [*range(2, size + 1), 0] if name == "next" else [*range(size)]


def baseline_spans(name: str, word_of: Sequence[int]) -> list[Span]:
    """Return the tree over leaves that belong to these words.

    `words+` keeps each word whole, with `lbal` inside it, and applies the shape over the words.
    """
    if name in _SHAPES:
        return _SHAPES[name](len(word_of))
    starts, inside = [0], []
    for _, leaves in groupby(word_of):
        start, size = starts[-1], len([*leaves])
        inside += [(start + first, start + last) for first, last in _SHAPES["lbal"](size)]
        starts.append(start + size)
    above = _SHAPES[name.removeprefix("words+")](len(starts) - 1)
    return sorted([*inside, *((starts[first], starts[last + 1] - 1) for first, last in above)])
