"""Greedy head addition and head ablation (the paper's section 6)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from balustrade.attention.dump import Attention, Dump
from balustrade.attention.heads import head_names
from balustrade.errors import BalustradeError, check_choice
from balustrade.files import StrPath
from balustrade.induction import kernels
from balustrade.scoring.crossing import Scores, consistent
from balustrade.scoring.evaluation import MAX_LENGTH, Parses, parse_trees, score_heads
from balustrade.spans import Span

DIRECTIONS = ("add", "remove")


@dataclass(frozen=True)
class Selection:
    heads: list[str]
    """The best set: in the order added, or in layer order after ablation."""
    selected_on: Scores
    """Its scores on the sentences that chose it."""
    heldout: Scores | None
    """Its scores on the other sentences, if there are any."""
    curve: list[tuple[str, float]]
    """Each step's head, and the precision once it was added or removed."""

    @property
    def precision(self) -> float:
        return self.selected_on.precision

    def summary(self) -> dict[str, object]:
        return {
            "heads": self.heads,
            **self.selected_on.summary(),
            "heldout": self.heldout and self.heldout.summary(),
            "curve": self.curve,
        }


def select(
    dump: StrPath,
    reference: StrPath,
    *,
    direction: str = "add",
    first: int = 100,
    max_length: int = MAX_LENGTH,
    encoding: str = "utf-8",
) -> Selection:
    """Find the heads with the best precision on the `first` sentences that can be scored."""
    with Dump(dump) as opened:
        parses = parse_trees(opened, reference, max_length, encoding)
        return select_heads(opened, parses, direction, first)


def select_heads(dump: Dump, parses: Parses, direction: str, first: int) -> Selection:
    check_choice("direction", direction, DIRECTIONS)
    if first < 1:
        raise BalustradeError(f"heads cannot be selected on {first} sentences; give 1 or more")
    tuning, rest = split_sentences(parses, first)
    sentences = [_Balusters(dump.attention(index), parse) for index, parse in tuning.items()]
    names = head_names(dump.layers, dump.heads)
    heads, steps = _search(sentences, len(names), adding=direction == "add")
    selected_on = score_heads(dump, tuning, heads)
    return Selection(
        heads=[names[head] for head in heads],
        selected_on=selected_on,
        heldout=score_heads(dump, rest, heads) if rest else None,
        curve=[(names[head], right / max(selected_on.extracted, 1)) for head, right in steps],
    )


def split_sentences(parses: Parses, first: int) -> tuple[Parses, Parses]:
    """Those that choose the heads, and those that are held out."""
    items = list(parses.items())
    return dict(items[:first]), dict(items[first:])


class _Balusters:
    """One sentence's balusters, found once, and which of all its spans would be right."""

    def __init__(self, attention: Attention, parse: set[Span]) -> None:
        self.size = size = attention.shape[-1]
        charts = kernels.baluster_weights(attention.reshape(-1, size, size))
        heads, cells = np.nonzero(charts)
        self.offsets = np.searchsorted(heads, np.arange(len(charts) + 1))
        self.cells = np.ascontiguousarray(cells)
        self.weights = charts[heads, cells]
        spans = [(first, first + width) for width in range(size) for first in range(size - width)]
        self.right = consistent(spans, parse).astype(np.float64)
        self.right[:size] = 0  # one-leaf spans never count


def _right_spans(
    sentences: Sequence[_Balusters], chosen: list[int], candidates: list[int], sign: float
) -> kernels.Floats:
    """For each candidate, the right spans in all the trees once it is added or removed."""
    heads = np.array(sorted(chosen), np.int64), np.array(candidates, np.int64)
    totals = np.zeros(len(candidates))
    for each in sentences:
        totals += kernels.candidate_rewards(
            each.size, each.offsets, each.cells, each.weights, *heads, sign, each.right
        )
    return totals


def _search(
    sentences: Sequence[_Balusters], count: int, adding: bool
) -> tuple[list[int], list[tuple[int, int]]]:
    """The best set on the way, the smallest of equals, and each step's head and right spans.

    Every tree of a sentence has as many spans, so counts of right ones rank sets as precision
    does, and compare exactly.
    """
    chosen = [] if adding else list(range(count))
    visited: list[tuple[int, list[int]]] = []
    if not adding:
        # The full set is all but the first head, plus the first head.
        visited.append((int(_right_spans(sentences, chosen[1:], [0], 1.0)[0]), chosen))
    steps = []
    title = "head addition" if adding else "head ablation"
    for _ in tqdm(range(count if adding else count - 1), title, leave=False, disable=None):
        candidates = sorted(set(range(count)) - set(chosen)) if adding else chosen
        right = _right_spans(sentences, chosen, candidates, 1.0 if adding else -1.0)
        head = candidates[int(right.argmax())]  # the first of equals: lowest layer, then head
        chosen = [*chosen, head] if adding else [other for other in chosen if other != head]
        steps.append((head, int(right.max())))
        visited.append((int(right.max()), chosen))
    return max(visited, key=lambda visit: (visit[0], -len(visit[1])))[1], steps
