"""The greedy search over sets of heads. Heads are given by their indices."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from balustrade.induction.chart_kernels import candidate_rewards
from balustrade.induction.evidence import ArcEvidence, Evidence, PackedEvidence
from balustrade.induction.kernels import edges_found
from balustrade.induction.protocols import Counts, Floats, Protocol, statistics
from balustrade.scoring import bootstrap
from balustrade.scoring.counts import count_sentence
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.kernels import MATCH, span_rewards
from balustrade.support.threads import thread_count

# Sentences for one call of the kernel: enough to hide the call, and few enough to copy.
_BATCH_SENTENCES = 64
# Objectives this close are equal. They are ratios of counts, so real differences are far larger.
TIE = 1e-12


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
    """Builds and scores all candidates' trees in one kernel call, with `PlainCounter`'s results."""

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
            words = gold.non_punctuation() if gold.edges().any() else np.zeros(1, np.int64)
            self._weights.append(own.among(words).weights)
            self._edges.append(gold.edges()[np.ix_(words, words)])

    def counts(self, chosen: Sequence[int], candidates: Sequence[int], adding: bool) -> Counts:
        tried, sign, rows = np.array(candidates, np.int64), 1.0 if adding else -1.0, []
        for weights, edges in zip(self._weights, self._edges, strict=True):
            base = weights[sorted(chosen)].sum(axis=0)
            rows.append(edges_found(base, weights, tried, sign, edges))
        found, total = np.array(rows), np.array([[edges.sum() // 2] for edges in self._edges])
        return Counts(total, found, total, found)


CandidateCounter = PlainCounter | FusedCounter | EdgeCounter


def candidate_counter(
    sentences: Sequence[GoldSentence], evidence: Sequence[Evidence], protocol: Protocol
) -> CandidateCounter:
    """Return the fused counter, unless the method decodes or the protocol counts in its own way."""
    if protocol.arcs:
        return EdgeCounter(sentences, [each for each in evidence if isinstance(each, ArcEvidence)])
    packed = [each for each in evidence if isinstance(each, PackedEvidence)]
    if protocol.count or len(packed) < len(evidence):
        return PlainCounter(sentences, evidence, protocol)
    return FusedCounter(sentences, packed, protocol)


@dataclass(frozen=True)
class SearchResult:
    best: list[int]
    """The best set that the search visited. Of equally good sets, it is the smallest."""
    steps: list[tuple[int, float]]
    """Each step's head, and the objective once it was added or removed."""


class Search:
    """Tries sets of heads on some sentences, whose evidence it gathers once."""

    def __init__(
        self,
        sentences: Sequence[GoldSentence],
        evidence: Callable[[GoldSentence], Evidence],
        protocol: Protocol,
        objective: str,
        threads: int | None,
    ) -> None:
        self._protocol, self._objective, self._threads = protocol, objective, thread_count(threads)
        batches = _balanced_batches(sentences, self._threads)

        def counter(batch: list[GoldSentence]) -> CandidateCounter:
            return candidate_counter(batch, [*map(evidence, batch)], protocol)

        with ThreadPoolExecutor(self._threads) as workers:
            self._counters = list(workers.map(counter, batches))
        self._order = np.argsort([gold.index for batch in batches for gold in batch])

    def alone(self, heads: int) -> Floats:
        """Return resamples x heads: each head's objective by itself, first on the real sample."""
        parts = [statistics(each.counts([], range(heads), True)) for each in self._counters]
        in_order = np.concatenate(parts, axis=1)[:, self._order]
        return self._value(np.stack([bootstrap.totals(statistic) for statistic in in_order]))

    def run(self, heads: int, adding: bool, most: int | None = None) -> SearchResult:
        """Add heads until `most` or all are in, or remove them until one is left."""
        most = min(most or heads, heads)
        chosen = [] if adding else list(range(heads))
        visited: list[tuple[float, list[int]]] = []
        steps = []
        with ThreadPoolExecutor(self._threads) as workers:

            def score(base: list[int], candidates: list[int], add: bool) -> Floats:
                counts = workers.map(lambda c: c.counts(base, candidates, add), self._counters)
                return self._value(np.sum([statistics(c).sum(axis=1) for c in counts], axis=0))

            if not adding:  # the full set is all but the first head, plus the first head
                visited.append((float(score(chosen[1:], [0], True)[0]), chosen))
            title = "head addition" if adding else "head ablation"
            sets = sum(range(heads - most + 1 if adding else 2, heads + 1))
            with tqdm(desc=title, total=sets, unit=" sets", leave=False, disable=None) as bar:
                for _ in range(most if adding else heads - 1):
                    candidates = sorted({*range(heads)} - {*chosen}) if adding else chosen
                    values = score(chosen, candidates, adding)
                    # The first of equals: the lowest layer, then the lowest head.
                    place = int((values >= values.max() - TIE).argmax())
                    head = candidates[place]
                    chosen = [*chosen, head] if adding else [h for h in chosen if h != head]
                    steps.append((head, float(values[place])))
                    visited.append((float(values[place]), chosen))
                    bar.update(len(candidates))
        allowed = [(value, each) for value, each in visited if len(each) <= most]
        top = max(value for value, _ in allowed)
        best = min((each for value, each in allowed if value >= top - TIE), key=len)
        return SearchResult(best, steps)

    def _value(self, sums: Floats) -> Floats:
        """Return the objective, from statistics that have been summed over the sentences."""
        value: Floats = getattr(self._protocol.measures(sums), self._objective)
        return value


def _balanced_batches(sentences: Sequence[GoldSentence], threads: int) -> list[list[GoldSentence]]:
    """Return batches of about equal work, as many for each thread."""
    for_each_thread = -(-len(sentences) // (_BATCH_SENTENCES * threads))
    count = min(len(sentences), for_each_thread * threads)
    batches: list[list[GoldSentence]] = [[] for _ in range(count)]
    work = [0] * count
    for gold in sorted(sentences, key=lambda gold: -len(gold.leaves)):
        lightest = work.index(min(work))
        batches[lightest].append(gold)
        work[lightest] += (len(gold.leaves) + 10) ** 3
    return [sorted(batch, key=lambda gold: gold.index) for batch in batches]
