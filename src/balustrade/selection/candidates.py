"""Counts the spans of some sentences for every candidate of one step of the search over heads."""

from collections.abc import Sequence

import numpy as np

from balustrade.induction.evidence import ArcEvidence, Evidence, PackedEvidence
from balustrade.induction.kernels.chart import candidate_rewards
from balustrade.induction.kernels.spanning import edges_found
from balustrade.protocols.metric import Counts
from balustrade.protocols.protocol import Protocol
from balustrade.scoring.counts import count_sentence
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.kernels.counting import MATCH, span_rewards


class PlainCounter:
    """Builds and scores each candidate's tree by itself. It serves every method and protocol."""

    def __init__(
        self, sentences: Sequence[GoldSentence], evidence: Sequence[Evidence], protocol: Protocol
    ) -> None:
        self._sentences, self._evidence, self._protocol = sentences, evidence, protocol

    def counts(self, chosen: Sequence[int], candidates: Sequence[int], adding: bool) -> Counts:
        """Return sentences x candidates, for the `chosen` heads with or without each candidate."""
        sets = [[*chosen, head] if adding else [*{*chosen} - {head}] for head in candidates]
        table = np.empty((len(Counts._fields), len(self._sentences), len(sets)), np.int64)
        for row, (gold, evidence) in enumerate(zip(self._sentences, self._evidence, strict=True)):
            for column, heads in enumerate(sets):
                counts, _ = count_sentence(gold, evidence.tree(heads), self._protocol)
                table[:, row, column] = counts[: len(table)]
        return Counts(*table)


class FusedCounter:
    """Gives the same counts as `PlainCounter`, from one call of a kernel."""

    def __init__(
        self,
        sentences: Sequence[GoldSentence],
        evidence: Sequence[PackedEvidence],
        protocol: Protocol,
    ) -> None:
        self._protocol = protocol
        self._leaves = np.array([len(gold.leaves) for gold in sentences])
        self._references = np.array([len(gold.reference) for gold in sentences])
        starts = np.cumsum([0, *(len(each.weights) for each in evidence[:-1])])
        rewards = [
            span_rewards(len(gold.leaves), gold.reference, protocol.whole_sentence)
            for gold in sentences
        ]
        self._arrays = (
            self._leaves,
            evidence[0].mode,
            np.array([each.side for each in evidence]),
            np.stack([each.offsets for each in evidence]) + starts[:, None],
            np.concatenate([each.cells for each in evidence]),
            np.concatenate([each.weights for each in evidence]),
            np.concatenate(rewards),
        )

    def counts(self, chosen: Sequence[int], candidates: Sequence[int], adding: bool) -> Counts:
        heads = np.array(sorted(chosen), np.int64), np.array(candidates, np.int64)
        rewards = candidate_rewards(*self._arrays, *heads, 1.0 if adding else -1.0)
        matches, consistent = np.divmod(rewards, MATCH)
        sizes = self._leaves[:, None], self._references[:, None]
        return self._protocol.counts(*sizes, consistent, matches)


class EdgeCounter:
    """Counts the edges of spanning trees over the words that are no punctuation, for UUAS."""

    def __init__(self, sentences: Sequence[GoldSentence], evidence: Sequence[ArcEvidence]) -> None:
        self._weights, self._edges = [], []
        for gold, own in zip(sentences, evidence, strict=True):
            # A sentence of marks alone has no edges to find, whichever words are kept.
            words = gold.words_of_edges() if gold.edges().any() else np.zeros(1, np.int64)
            self._weights.append(own.among(words).weights)
            self._edges.append(gold.edges()[np.ix_(words, words)])

    def counts(self, chosen: Sequence[int], candidates: Sequence[int], adding: bool) -> Counts:
        tried, sign, rows = np.array(candidates, np.int64), 1.0 if adding else -1.0, []
        for weights, edges in zip(self._weights, self._edges, strict=True):
            base = weights[sorted(chosen)].sum(axis=0)
            rows.append(edges_found(base, weights, tried, sign, edges))
        found, total = np.array(rows), np.array([[edges.sum() // 2] for edges in self._edges])
        return Counts(total, found, total, found)


Counter = PlainCounter | FusedCounter | EdgeCounter


def candidate_counter(
    sentences: Sequence[GoldSentence], evidence: Sequence[Evidence], protocol: Protocol
) -> Counter:
    """Return the fused counter, unless the method decodes or the protocol counts in its own way."""
    if protocol.arcs:
        return EdgeCounter(sentences, [each for each in evidence if isinstance(each, ArcEvidence)])
    packed = [each for each in evidence if isinstance(each, PackedEvidence)]
    if protocol.count or len(packed) < len(evidence):
        return PlainCounter(sentences, evidence, protocol)
    return FusedCounter(sentences, packed, protocol)
