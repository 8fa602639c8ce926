"""What one sentence's tree adds to the scores."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from balustrade.induction.equations import consistent
from balustrade.induction.leaf_attention import SentenceAttention
from balustrade.induction.parser import AnyParser, as_spans
from balustrade.protocols.metric import Counts
from balustrade.protocols.protocol import Protocol
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.kernels.counting import Spans, branching, compare
from balustrade.spans import Span


class SentenceCounts(NamedTuple):
    """The first four are the metric's `Counts`."""

    extracted: int
    right: int
    reference: int
    found: int
    # The tree's spans that are the last child of another, and those that are the first.
    rightward: int
    leftward: int
    reference_rightward: int
    reference_leftward: int
    length: int
    """In words."""
    words_read: int
    words_split: int
    attached: int = 0
    """The words that have their right head."""


def count_parser(
    gold: GoldSentence, parser: AnyParser, attention: SentenceAttention
) -> tuple[SentenceCounts, NDArray[np.bool]]:
    """Count the parser's tree. UUAS takes one without punctuation, as Hewitt and Manning do."""
    bare = None
    if gold.arcs and 1 < len(words := gold.words_of_edges()) < len(gold.leaves):
        bare = parser.tree_among(attention, words)
    return count_sentence(gold, parser.tree(attention), parser.protocol, bare)


def count_sentence(
    gold: GoldSentence, tree: Spans, protocol: Protocol, bare: Spans | None = None
) -> tuple[SentenceCounts, NDArray[np.bool]]:
    """Return the sentence's counts, and for each of its labels whether the tree has that span.

    `bare` is a dependency tree over the words that are no punctuation, to count UUAS by.
    """
    if gold.arcs:
        return _count_arcs(gold, np.array(gold.arcs.heads), tree, bare)
    size = len(gold.leaves)
    if len(tree) == size - 1:
        consistent_spans, matches, rightward, leftward, found = compare(
            tree, gold.reference, protocol.whole_sentence
        )
        counts = protocol.counts(size, len(gold.reference), consistent_spans, matches)
    else:
        counts, found = _count_any_tree(gold, tree, protocol)
        rightward, leftward = branching(tree, size)
    if protocol.count:
        counts = protocol.own_counts(size, set(as_spans(tree)), gold.labels_by_span())
    length = size if gold.leaves.merged else gold.leaves.word_of[-1] + 1
    leans = rightward, leftward, *branching(gold.reference, size)
    everything = SentenceCounts(*counts, *leans, length, gold.words_read, gold.words_split)
    return everything, found[[place for place, _ in gold.labels]]


def _count_any_tree(
    gold: GoldSentence, tree: Spans, protocol: Protocol
) -> tuple[Counts, NDArray[np.bool]]:
    """Count a tree that need not be binary, and say which of the reference's spans it found."""
    ours, theirs = as_spans(tree), as_spans(gold.reference)

    def is_right(span: Span, others: list[Span]) -> bool:
        return span in others if protocol.exact else consistent(span, others)

    def counted(spans: list[Span]) -> list[Span]:
        return [s for s in spans if protocol.whole_sentence or s != (0, len(gold.leaves) - 1)]

    right = [is_right(span, theirs) for span in counted(ours)]
    found = [is_right(span, ours) for span in counted(theirs)]
    counts = Counts(len(right), sum(right), len(found), sum(found))
    return counts, np.array([is_right(span, ours) for span in theirs], np.bool)


def _count_arcs(
    gold: GoldSentence, wanted: Spans, heads: Spans, bare: Spans | None = None
) -> tuple[SentenceCounts, NDArray[np.bool]]:
    """The first four counts are of undirected edges, and the labels are the words' relations."""
    edges, tree = gold.edges(), heads
    if bare is not None:
        kept = gold.words_of_edges()
        edges, tree = edges[np.ix_(kept, kept)], bare
    words = np.flatnonzero(tree)
    total, found = int(edges.sum()) // 2, int(edges[words, tree[words] - 1].sum())
    right = heads == wanted
    sizes = len(heads), gold.words_read, gold.words_split
    return SentenceCounts(total, found, total, found, 0, 0, 0, 0, *sizes, int(right.sum())), right


def best_counts(gold: GoldSentence, protocol: Protocol) -> SentenceCounts:
    """Return the counts of the best tree that a parser could give: binary, or with one root."""
    if gold.arcs:
        wanted = np.array(gold.arcs.heads)
        first, *others = np.flatnonzero(wanted == 0)
        heads = wanted.copy()
        heads[others] = first + 1
        return _count_arcs(gold, wanted, heads)[0]
    return count_sentence(gold, _binarised(gold.reference, len(gold.leaves)), protocol)[0]


def _binarised(reference: Spans, size: int) -> Spans:
    """Return a binary tree with all the reference's spans. It branches right where it is free."""
    ends: list[list[int]] = [[first] for first in range(size)]
    for first, last in reference.tolist():
        ends[first].append(last)
    spans, waiting = [], [(0, size - 1)]
    while waiting:
        first, last = waiting.pop()
        if first < last:
            split = max(end for end in ends[first] if end < last)
            spans.append((first, last))
            waiting += [(first, split), (split + 1, last)]
    return np.array(spans, np.int64).reshape(-1, 2)
