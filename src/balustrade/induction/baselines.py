"""Trees that depend on nothing but the number of leaves."""

from collections.abc import Callable

from balustrade.spans import Span


def lbal(size: int) -> list[Span]:
    """Pair neighbours from the left, level by level; an odd last one is carried up."""
    level = [(leaf, leaf) for leaf in range(size)]
    spans: list[Span] = []
    while len(level) > 1:
        pairs = [(left[0], right[1]) for left, right in zip(level[::2], level[1::2], strict=False)]
        spans += pairs
        level = pairs + level[2 * len(pairs) :]
    return sorted(spans)


def rbal(size: int) -> list[Span]:
    return sorted((size - 1 - last, size - 1 - first) for first, last in lbal(size))


def lbranch(size: int) -> list[Span]:
    return [(0, last) for last in range(1, size)]


def rbranch(size: int) -> list[Span]:
    return [(first, size - 1) for first in range(size - 1)]


BASELINES: dict[str, Callable[[int], list[Span]]] = {
    baseline.__name__: baseline for baseline in (lbal, rbal, lbranch, rbranch)
}
