"""Chooses the arcs to cut, and for each a like pair of unrelated words as its control."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

from balustrade.syntax.arcs import ROOT
from balustrade.syntax.reference import Reference

# Two words of a sentence, the earlier one first. They count from 0.
Pair = tuple[int, int]

# The tags of Universal Dependencies, and those of the Penn Treebank.
_CONTENT_TAG = re.compile(r"NOUN|PROPN|VERB|ADJ|ADV|NUM|NNP?S?|VB[DGNPZ]?|(JJ|RB)[RS]?|CD")


@dataclass(frozen=True)
class Match:
    arc: Pair
    control: Pair
    relation: str

    @property
    def length(self) -> int:
        return self.arc[1] - self.arc[0]


def match_arcs(tree: Reference, causal: bool, generator: random.Random) -> tuple[list[Match], int]:
    """Return the arcs that have a control, and the number of those that have none.

    A control is as far apart as its arc, and has content words at the same ends. Its cut shares
    no cell with that of any arc of the tree, and it serves one arc only.
    """
    relations, content = _relations(tree), content_words(tree)
    # In a causal model a cut reaches back into the word before the later one.
    shortest, reach = shortest_arc(causal), (-1, 0, 1) if causal else (0,)
    touched = {(first, last + step) for first, last in relations for step in reach}
    arcs, controls = defaultdict(list), defaultdict(list)
    for pair in combinations(sorted({*range(len(tree.words))} - tree.punctuation), 2):
        first, last = pair
        if last - first >= shortest:
            kind = last - first, first in content, last in content
            if pair in relations:
                arcs[kind].append(pair)
            elif pair not in touched:
                controls[kind].append(pair)
    matches = []
    for kind, own in arcs.items():
        count = min(len(own), len(controls[kind]))
        drawn = generator.sample(own, count), generator.sample(controls[kind], count)
        matches += [Match(arc, other, relations[arc]) for arc, other in zip(*drawn, strict=True)]
    return matches, sum(map(len, arcs.values())) - len(matches)


def shortest_arc(causal: bool) -> int:
    """Return how many places apart two words must be, for their arc to be cut."""
    return 3 if causal else 2


def short_arcs(tree: Reference, causal: bool) -> int:
    """Count the arcs that are too short to cut. Those of punctuation never count."""
    between_words = (arc for arc in _relations(tree) if tree.punctuation.isdisjoint(arc))
    return sum(0 < last - first < shortest_arc(causal) for first, last in between_words)


def content_words(tree: Reference) -> set[int]:
    """Return the words that are tagged as content words. A tree without tags has none."""
    assert tree.arcs is not None
    tagged = zip(tree.arcs.token_of, tree.arcs.tags or (), strict=False)
    return {token for token, tag in tagged if _CONTENT_TAG.fullmatch(tag)}


def _relations(tree: Reference) -> dict[Pair, str]:
    """Return each arc's relation. The arcs of `de` and `le` are those of their token, `du`."""
    assert tree.arcs is not None
    token_of, found = tree.arcs.token_of, {}
    for token, head, relation in zip(token_of, tree.arcs.heads, tree.arcs.relations, strict=True):
        if head != ROOT:
            first, last = sorted((token, token_of[head - 1]))
            found[first, last] = relation
    return found
