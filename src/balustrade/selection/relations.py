"""Finds the head that best points out each relation's arcs, as Clark et al. (2019) do."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from balustrade.induction.kernels.chart import Integers
from balustrade.protocols.metric import ratio
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.scorer import Scorer
from balustrade.statistics import bootstrap
from balustrade.statistics.estimates import Estimate, Relation
from balustrade.syntax.arcs import ROOT

# A dependent's guess is the word that it attends to most, or the word that attends most to it.
DIRECTIONS = ("dependent to head", "head to dependent")


def relation_heads(
    scorer: Scorer, first: Sequence[GoldSentence], rest: Sequence[GoldSentence]
) -> list[Relation]:
    """Return the relations that both sets of sentences have, the most frequent first."""
    heads = scorer.source.heads
    hits: dict[str, Integers] = defaultdict(lambda: np.zeros(2 * len(heads), np.int64))
    offsets: dict[str, Counter[int]] = defaultdict(Counter)
    for gold in first:
        guesses = _guesses(scorer, gold)
        for word, head, relation in _arcs(gold):
            hits[relation] += guesses[:, word] == head
            offsets[relation][head - word] += 1
    best = {relation: int(own.argmax()) for relation, own in hits.items()}
    best_offset = {relation: own.most_common(1)[0][0] for relation, own in offsets.items()}

    # For each sentence: the relation's arcs, those that its head finds, and those at its offset.
    tallies = {relation: np.zeros((len(rest), 3), np.int64) for relation in best}
    for row, gold in enumerate(rest):
        guesses = _guesses(scorer, gold)
        for word, head, relation in _arcs(gold):
            if relation in best:
                by_head = guesses[best[relation], word] == head
                tallies[relation][row] += 1, by_head, head - word == best_offset[relation]

    found = []
    for name, tally in tallies.items():
        if tally.any():
            arcs, *right = bootstrap.totals(tally).T
            own, fixed = (Estimate.of(ratio(each, arcs, empty=np.nan)) for each in right)
            direction, index = divmod(best[name], len(heads))
            chosen = heads[index], DIRECTIONS[direction]
            found.append(Relation(name, int(arcs[0]), *chosen, own, best_offset[name], fixed))
    return sorted(found, key=lambda relation: (-relation.arcs, relation.name))


def _guesses(scorer: Scorer, gold: GoldSentence) -> Integers:
    """Return (directions x heads) x words: the other word that each takes for its head."""
    attention = scorer.attention(gold).between_leaves().matrices()
    others = attention - 2 * np.eye(len(gold.leaves))
    return np.concatenate([others.argmax(axis=2), others.argmax(axis=1)])


def _arcs(gold: GoldSentence) -> Iterator[tuple[int, int, str]]:
    """Yield each dependent with its head and relation. Words count from 0."""
    assert gold.arcs is not None
    for word, (head, relation) in enumerate(zip(gold.arcs.heads, gold.arcs.relations, strict=True)):
        if head != ROOT:
            yield word, head - 1, relation
