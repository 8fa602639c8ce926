"""What each sentence's tree adds to the scores, and the measures that those counts give."""

import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from balustrade.induction.equations import consistent
from balustrade.induction.leaf_attention import SentenceAttention
from balustrade.induction.parser import AnyParser, as_spans
from balustrade.induction.protocols import Counts, Floats, Protocol, ratio, statistics
from balustrade.scoring import bootstrap
from balustrade.scoring.bootstrap import ARC_LENGTHS, LABEL, LENGTH, RELATION, Tallies
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.kernels import Spans, branching, compare
from balustrade.treebanks.reference import ROOT, Span, are_named

# Sentences x the fields of `SentenceCounts`.
CountTable = NDArray[np.int32]


class SentenceCounts(NamedTuple):
    """What one sentence's tree adds to the scores. The first four are the protocol's `Counts`."""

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
    """The sentence's length in words."""
    words_read: int
    words_split: int
    attached: int = 0
    """The words that have their right head."""
    labelled: int = 0
    """Those of them that have their right relation too."""
    has_relations: int = 0
    """1 if both the tree and the reference name their arcs' relations."""


def count_parser(
    gold: GoldSentence, parser: AnyParser, attention: SentenceAttention
) -> tuple[SentenceCounts, NDArray[np.bool]]:
    """Count the parser's tree. As in Hewitt and Manning, UUAS uses a tree without punctuation."""
    unpunctuated = None
    if gold.arcs and 1 < len(words := gold.non_punctuation()) < len(gold.leaves):
        unpunctuated = parser.tree_among(attention, words)
    tree = parser.tree(attention)
    counts, found = count_sentence(gold, tree, parser.protocol, unpunctuated)
    if gold.arcs and (relations := parser.relations(attention, tree)):
        # As in CoNLL 2018, a subtype does not count: `nsubj:pass` is `nsubj`.
        pairs = zip(relations, gold.arcs.relations, strict=True)
        same = [ours.partition(":")[0] == theirs.partition(":")[0] for ours, theirs in pairs]
        both = are_named(relations) and are_named(gold.arcs.relations)
        counts = counts._replace(labelled=int((found & same).sum()), has_relations=both)
    return counts, found


def count_sentence(
    gold: GoldSentence, tree: Spans, protocol: Protocol, unpunctuated: Spans | None = None
) -> tuple[SentenceCounts, NDArray[np.bool]]:
    """Return the sentence's counts, and for each of its labels whether the tree has that span.

    `unpunctuated` is a dependency tree over the words that are no punctuation, to count UUAS by.
    """
    if gold.arcs:
        return _count_arcs(gold, np.array(gold.arcs.heads), tree, unpunctuated)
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
    branches = rightward, leftward, *branching(gold.reference, size)
    everything = SentenceCounts(*counts, *branches, length, gold.words_read, gold.words_split)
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
    gold: GoldSentence, wanted: Spans, heads: Spans, unpunctuated: Spans | None = None
) -> tuple[SentenceCounts, NDArray[np.bool]]:
    """Count a dependency tree, and say which words have their right head.

    The first four counts are of undirected edges, for UUAS.
    """
    edges, tree = gold.edges(), heads
    if unpunctuated is not None:
        kept = gold.non_punctuation()
        edges, tree = edges[np.ix_(kept, kept)], unpunctuated
    words = np.flatnonzero(tree)
    total, found = int(edges.sum()) // 2, int(edges[words, tree[words] - 1].sum())
    right = heads == wanted
    sizes = len(heads), gold.words_read, gold.words_split
    return SentenceCounts(total, found, total, found, 0, 0, 0, 0, *sizes, int(right.sum())), right


def _best_counts(gold: GoldSentence, protocol: Protocol) -> SentenceCounts:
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


def column(counts: CountTable, name: str) -> NDArray[np.int32]:
    return counts[:, SentenceCounts._fields.index(name)]


def resampled_measures(
    protocol: Protocol, counts: CountTable, included: NDArray[np.bool] | None = None
) -> dict[str, Floats]:
    """Return each measure of the included sentences, and then its value in each resample."""
    own = statistics(Counts(*(column(counts, name) for name in Counts._fields)))
    branches = "rightward", "leftward", "reference_rightward", "reference_leftward"
    further = ("attached", "labelled", "length") if protocol.arcs else branches
    columns = np.column_stack([*own, *(column(counts, name) for name in further)])
    sums = bootstrap.totals(columns if included is None else columns * included[:, None]).T
    measures = protocol.measures(sums[: len(own)])
    if protocol.arcs:
        uas, las = (ratio(right, sums[-1], empty=np.nan) for right in sums[len(own) : -1])
        if column(counts, "has_relations").any():
            return {"uas": uas, "las": las, "uuas": measures.uuas}
        return {"uas": uas, "uuas": measures.uuas}
    right, left, reference_right, reference_left = sums[len(own) :]
    return measures._asdict() | {
        "right_branching": ratio(right, right + left, empty=0.5),
        "reference_right_branching": ratio(
            reference_right, reference_right + reference_left, empty=0.5
        ),
    }


@dataclass
class ScoredSentences:
    """What a score keeps of its sentences, to pair it with others and to break it down."""

    keys: list[str] = field(default_factory=list)
    """The hash of each sentence's reference tree."""
    best: "array[int]" = field(default_factory=lambda: array("i"))
    """Each sentence's `_best_counts`, end to end."""
    digest: int = 0
    """A hash of all the leaves, and of the spans or arcs over them."""
    label_names: dict[str, int] = field(default_factory=dict)
    label_ids: "array[int]" = field(default_factory=lambda: array("i"))
    """The reference's labels, in the order of their sentences."""
    labels_per_sentence: list[int] = field(default_factory=list)

    def add(self, gold: GoldSentence, protocol: Protocol) -> None:
        self.keys.append(gold.key)
        self.best.extend(_best_counts(gold, protocol))
        words = " ".join(gold.leaves.tokens).encode(errors="replace")
        structure = str(gold.arcs.heads).encode() if gold.arcs else gold.reference.tobytes()
        self.digest = zlib.crc32(words + structure, self.digest)
        names = self.label_names
        self.label_ids.extend([names.setdefault(name, len(names)) for _, name in gold.labels])
        self.labels_per_sentence.append(len(gold.labels))

    def shared_with(self, other: "ScoredSentences") -> tuple[list[int], list[int]]:
        """Return the places, here and there, of the sentences that both have."""
        ours, theirs = self._places(), other._places()
        shared = [key for key in ours if key in theirs]
        return [ours[key] for key in shared], [theirs[key] for key in shared]

    def _places(self) -> dict[tuple[str, int], int]:
        """Return each sentence's index, by its hash and by which occurrence of that it is."""
        seen: Counter[str] = Counter()
        places = {}
        for place, key in enumerate(self.keys):
            seen[key] += 1
            places[key, seen[key]] = place
        return places


def tally(sentences: Sequence[GoldSentence], found: NDArray[np.bool] | None = None) -> Tallies:
    """Count each sentence's labels, relations and arc lengths.

    With `found`, which is that of a `Scores`, only those that the parser found count.
    """
    tallies: Tallies = defaultdict(lambda: defaultdict(lambda: [0] * len(sentences)))
    labels = ((row, gold, each) for row, gold in enumerate(sentences) for each in gold.labels)
    for number, (row, gold, (place, label)) in enumerate(labels):
        for kind, name in _constructions(gold, place, label):
            tallies[kind][name][row] += 1 if found is None else int(found[number])
    return {kind: dict(by_name) for kind, by_name in tallies.items()}


def _constructions(gold: GoldSentence, place: int, label: str) -> Iterator[tuple[str, str]]:
    if not gold.arcs:
        yield LABEL, label
        return
    yield RELATION, label
    if (head := gold.arcs.heads[place]) != ROOT:
        length = abs(head - 1 - place)
        yield LENGTH, next(name for shortest, name in ARC_LENGTHS.items() if length >= shortest)
