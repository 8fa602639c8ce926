"""Pairs each sentence of a pool with its reference tree, over a protocol's leaves."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from balustrade.attention.dump import Sentence
from balustrade.attention.pool import Pool
from balustrade.errors import BalustradeError
from balustrade.files import StrPath
from balustrade.induction.leaves import Leaves
from balustrade.limits import MAX_LENGTH
from balustrade.scoring.kernels.counting import Spans
from balustrade.syntax.alignment import WORD_LABEL, align_stripped, align_words, subword_phrases
from balustrade.syntax.reference import Reference
from balustrade.syntax.treebank import Treebank

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Case:
    index: int
    """Of the sentence in its dumps."""
    leaves: Leaves
    reference: Spans
    """The reference's distinct spans of two leaves or more, with the whole sentence."""
    labels: list[tuple[int, str]]
    """Each label that counts, with the index of its span."""

    def labelled(self) -> list[tuple[int, int, str]]:
        """Each reference span with one of the treebank's labels for it, or with an empty one."""
        labels = {place: label for place, label in self.labels if label != WORD_LABEL}
        return [(a, b, labels.get(i, "")) for i, (a, b) in enumerate(self.reference.tolist())]

    @classmethod
    def of(cls, index: int, sentence: Sentence, tree: Reference, protocol: str) -> "Case":
        """`tree` is over the sentence's words."""
        punctuation = tree.punctuation if protocol == "standard" else ()
        leaves = Leaves.of(sentence, protocol, punctuation)
        if protocol == "paper":
            phrases = subword_phrases(tree, leaves.word_of)
        else:
            phrases = tree.without(punctuation).spans if punctuation else tree.spans
        places: dict[tuple[int, int], int] = {}
        labels = []
        for first, last, label in phrases:
            place = places.setdefault((first, last), len(places))
            if label and (protocol == "paper" or last - first < len(leaves) - 1):
                labels.append((place, label))
        return cls(index, leaves, np.array([*places], np.int64).reshape(-1, 2), labels)


@dataclass
class Cases:
    """The sentences that can be scored, read as they are needed."""

    pool: Pool
    reference: StrPath
    protocol: str
    max_length: int = MAX_LENGTH
    encoding: str = "utf-8"
    skipped: int = 0
    """Known once all have been read."""

    def __iter__(self) -> Iterator[Case]:
        pool, trees = self.pool, iter(Treebank(self.reference, encoding=self.encoding))
        align = align_stripped if pool.stripped else align_words
        skipped: Counter[str] = Counter()
        count = 0
        for index, tree in zip(range(len(pool)), trees, strict=False):
            count += 1
            sentences = pool.sentences(index, same_subwords=self.protocol == "paper")
            lengths = [len(sentence.subwords) for sentence in sentences]
            if not tree.words:
                skipped["with a failed parse"] += 1
            elif max(lengths) > self.max_length:
                skipped[f"over {self.max_length} subwords"] += 1
            elif not min(lengths):
                skipped["that the model did not read"] += 1
            else:
                try:
                    tree = align(tree, sentences[0].words)
                except BalustradeError as error:
                    counts = self._unequal(count + sum(1 for _ in trees))
                    problem = f"{self.reference}, tree {count}: {error}"
                    raise BalustradeError(f"{counts}\n{problem}" if counts else problem) from None
                case = Case.of(index, sentences[0], tree, self.protocol)
                if self.protocol == "standard" and len(case.leaves) < 2:
                    skipped["of one word"] += 1
                else:
                    yield case
        if counts := self._unequal(count + sum(1 for _ in trees)):
            raise BalustradeError(counts)
        self.skipped = skipped.total()
        reasons = ", ".join(f"{number} {reason}" for reason, number in skipped.items())
        if self.skipped == count:
            raise BalustradeError(f"{pool.title}: no sentence can be scored: {reasons}")
        if set(skipped) - {"of one word"}:  # that is the protocol, and no accident
            log.warning("skipped sentences: %s", reasons)

    def _unequal(self, trees: int) -> str:
        """A complaint if there is not one tree for each sentence."""
        text = f"{self.pool.title} has {len(self.pool)} sentences, but {self.reference} has"
        return f"{text} {trees} trees" if trees != len(self.pool) else ""
