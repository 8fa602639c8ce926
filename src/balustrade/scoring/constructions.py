"""Counts a parser's hits by construction: a phrase's label, or an arc's relation and length."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from balustrade.syntax.arcs import ROOT

if TYPE_CHECKING:  # rows hold tallies, and load without the code that scores
    from balustrade.scoring.gold import GoldSentence

LABEL, RELATION, LENGTH = "label", "relation", "length"
# Each range of arc lengths, by its shortest.
_LENGTHS = {11: "11+", 7: "7-10", 4: "4-6", 3: "3", 2: "2", 1: "1"}
LENGTH_NAMES = list(reversed(_LENGTHS.values()))

# A count for each sentence, by the kind of construction and by its name.
Tallies = dict[str, dict[str, list[int]]]


def tally(sentences: Sequence["GoldSentence"], found: NDArray[np.bool] | None = None) -> Tallies:
    """Count the constructions that were `found`, as `Scores` has that; or else all of them."""
    tallies: Tallies = defaultdict(lambda: defaultdict(lambda: [0] * len(sentences)))
    labels = ((row, gold, each) for row, gold in enumerate(sentences) for each in gold.labels)
    for number, (row, gold, (place, label)) in enumerate(labels):
        for kind, name in _constructions(gold, place, label):
            tallies[kind][name][row] += 1 if found is None else int(found[number])
    return {kind: dict(by_name) for kind, by_name in tallies.items()}


def _constructions(gold: "GoldSentence", place: int, label: str) -> Iterator[tuple[str, str]]:
    if not gold.arcs:
        yield LABEL, label
        return
    yield RELATION, label
    if (head := gold.arcs.heads[place]) != ROOT:
        length = abs(head - 1 - place)
        yield LENGTH, next(name for shortest, name in _LENGTHS.items() if length >= shortest)
