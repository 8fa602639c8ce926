"""Pairs each sentence with its reference tree, over a protocol's leaves."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from balustrade.attention.source import AttentionSource, Sentence
from balustrade.induction.protocols import Leaves, Protocol
from balustrade.scoring.kernels import Spans
from balustrade.support.errors import BalustradeError
from balustrade.treebanks.alignment import WORD_LABEL, align_stripped, align_words, subword_phrases
from balustrade.treebanks.reference import ROOT, Arcs, Reference, References, Span, heldout_part

log = logging.getLogger(__name__)

# Skipping for this reason is the protocol's rule, and needs no warning.
_ONE_WORD = "of one word"


@dataclass(frozen=True)
class GoldSentence:
    """A sentence's leaves, with the reference's spans over them."""

    index: int
    """The sentence's index in its source."""
    leaves: Leaves
    reference: Spans
    """The reference's distinct spans of two leaves or more, with the whole sentence."""
    labels: list[tuple[int, str]]
    """Each label that counts, with the index of its span; or each word, with its relation."""
    words_read: int
    words_split: int
    """How many of the words that the models read have more than one subword."""
    arcs: Arcs | None = None
    """The reference's dependency tree, if the protocol scores those."""
    key: str = ""
    """A hash of the reference tree, which is the same whatever the model."""
    part: str | None = None

    @classmethod
    def of(
        cls, index: int, sentences: Sequence[Sentence], tree: Reference, protocol: Protocol
    ) -> Self:
        """Put `tree`, which is over the sentence's words, over the protocol's leaves.

        `sentences` has the sentence as each model read it.
        """
        leaves = protocol.leaves(sentences[0], tree)
        read = sum(len(sentence.words) for sentence in sentences)
        split = sum(map(_split_words, sentences))
        if protocol.arcs and tree.arcs:
            no_spans, relations = np.empty((0, 2), np.int64), [*enumerate(tree.arcs.relations)]
            return cls(index, leaves, no_spans, relations, read, split, tree.arcs)
        if protocol.subwords:
            phrases = subword_phrases(tree, leaves.word_of)
        elif dropped := protocol.dropped(tree):
            phrases = tree.without(dropped).spans
        else:
            phrases = tree.spans
        places: dict[Span, int] = {}
        labels = []
        for first, last, label in phrases:
            place = places.setdefault((first, last), len(places))
            if label and (protocol.whole_sentence or last - first < len(leaves) - 1):
                labels.append((place, label))
        reference = np.array([*places], np.int64).reshape(-1, 2)
        return cls(index, leaves, reference, labels, read, split)

    def edges(self) -> NDArray[np.bool]:
        """Return n x n: whether an arc joins the two words, and neither is punctuation."""
        assert self.arcs is not None
        edges, punctuation = np.zeros((len(self.leaves),) * 2, np.bool), self.arcs.punctuation
        for word, head in enumerate(self.arcs.heads):
            if head != ROOT and not (punctuation[word] or punctuation[head - 1]):
                edges[word, head - 1] = edges[head - 1, word] = True
        return edges

    def non_punctuation(self) -> NDArray[np.int64]:
        """Return the places of the leaves that are no punctuation."""
        assert self.arcs is not None
        return np.flatnonzero(np.logical_not(self.arcs.punctuation))

    def labelled(self) -> list[tuple[int, int, str]]:
        """Return each reference span with one of the treebank's labels, or with an empty one."""
        labels = {place: label for place, label in self.labels if label != WORD_LABEL}
        return [(a, b, labels.get(i, "")) for i, (a, b) in enumerate(self.reference.tolist())]

    def labels_by_span(self) -> dict[Span, set[str]]:
        spans = [(first, last) for first, last in self.reference.tolist()]
        labels: dict[Span, set[str]] = {span: set() for span in spans}
        for place, label in self.labels:
            labels[spans[place]].add(label)
        return labels


def _key(tree: Reference, protocol: Protocol) -> str:
    structure = tree.arcs.heads if protocol.arcs and tree.arcs else [s[:2] for s in tree.spans]
    return hashlib.blake2b(ascii((tree.words, structure)).encode(), digest_size=8).hexdigest()


def _split_words(sentence: Sentence) -> int:
    return sum(subwords > 1 for subwords in Counter(sentence.word_of).values())


@dataclass
class GoldSentences:
    """The sentences that can be scored, read as they are needed."""

    source: AttentionSource
    references: References
    protocol: Protocol
    max_length: int
    skipped: int = 0
    heldout_part: str | None = None
    """This and `skipped` are known once all sentences have been read."""

    def __iter__(self) -> Iterator[GoldSentence]:
        source, pairing = self.source, Pairing(self.source, self.references)
        fewest_leaves = 1 if self.protocol.one_word else 2
        skipped: Counter[str] = Counter()
        for index, tree in pairing:
            sentences = source.sentences(index, same_subwords=self.protocol.subwords)
            if reason := self._reason_to_skip(sentences, tree):
                skipped[reason] += 1
                continue
            if self.protocol.arcs and not tree.arcs:
                raise BalustradeError(
                    f"{self.references.title}, tree {index + 1}: has no arcs. The protocol "
                    f"{self.protocol.name} needs dependency trees, such as those of CoNLL-U."
                )
            key, part = _key(tree, self.protocol), tree.part
            tree = pairing.aligned(index, tree)
            gold = GoldSentence.of(index, sentences, tree, self.protocol)
            if len(gold.leaves) < fewest_leaves:
                skipped[_ONE_WORD] += 1
            else:
                words_read = gold.words_read if source.heads else 0
                yield replace(gold, key=key, part=part, words_read=words_read)
        self.skipped, self.heldout_part = skipped.total(), heldout_part(pairing.parts)
        reasons = ", ".join(f"{number} {reason}" for reason, number in skipped.items())
        if self.skipped == len(source):
            raise BalustradeError(f"{source.title}: no sentence can be scored: {reasons}")
        if set(skipped) - {_ONE_WORD}:
            log.warning("skipped sentences: %s", reasons)

    def _reason_to_skip(self, sentences: Sequence[Sentence], tree: Reference) -> str | None:
        lengths = [len(sentence.subwords) for sentence in sentences]
        if not tree.words:
            return "with a failed parse"
        if max(lengths) > self.max_length:
            return f"over {self.max_length} subwords"
        return None if min(lengths) else "that the model did not read"


class Pairing:
    """Pairs a source's sentences with trees, in one pass. Each sentence must have one."""

    def __init__(self, source: AttentionSource, references: References) -> None:
        self._source, self._title = source, references.title
        self._trees = map(self._note_part, references.trees)
        self._count = 0
        self.parts: set[str | None] = set()
        """The treebank's parts, such as `train`. This is complete once all trees are read."""

    def __iter__(self) -> Iterator[tuple[int, Reference]]:
        """Yield each sentence's index, with its tree as the treebank has it."""
        for index, tree in zip(range(len(self._source)), self._trees, strict=False):
            self._count += 1
            yield index, tree
        if counts := self._count_mismatch():
            raise BalustradeError(counts)

    def aligned(self, index: int, tree: Reference) -> Reference:
        """Return the tree over the words that the model read."""
        align = align_stripped if self._source.stripped else align_words
        words = self._source.sentences(index)[0].words
        try:
            return align(tree, words)
        except BalustradeError as error:
            counts, problem = self._count_mismatch(), f"{self._title}, tree {index + 1}: {error}"
            raise BalustradeError(f"{counts}\n{problem}" if counts else problem) from None

    def all_aligned(self) -> Iterator[Reference | None]:
        """Yield each sentence's aligned tree, or None for a failed parse."""
        for index, tree in self:
            has_words = tree.words and self._source.sentences(index)[0].words
            yield self.aligned(index, tree) if has_words else None

    def _note_part(self, tree: Reference) -> Reference:
        self.parts.add(tree.part)
        return tree

    def _count_mismatch(self) -> str | None:
        """Read the remaining trees, and return an error message if they are too few or too many."""
        source, trees = self._source, self._count + sum(1 for _ in self._trees)
        if trees == len(source) or (trees > len(source) and source.limited):
            return None
        return f"{source.title} has {len(source)} sentences, but {self._title} has {trees} trees"
