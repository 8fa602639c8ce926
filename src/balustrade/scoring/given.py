"""Scores trees that come from no attention: another parser's, or a baseline's."""

import logging
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import product

import numpy as np

from balustrade.attention.source import (
    EOS_TEXT,
    Attention,
    AttentionSource,
    ModelAttention,
    Sentence,
)
from balustrade.induction.chart_kernels import Integers
from balustrade.induction.leaf_attention import SentenceAttention
from balustrade.induction.parser import AnyParser
from balustrade.induction.protocols import Protocol
from balustrade.support.errors import BalustradeError
from balustrade.treebanks.alignment import digit_maskings, overlay, same_words
from balustrade.treebanks.reference import Phrase, Reference, References, is_punctuation, regroup

log = logging.getLogger(__name__)

_FAILED = Reference([], [])


class WordsWithoutAttention(ModelAttention):
    """The reference's sentences, with one position for each word and with no heads."""

    def __init__(self, references: References, title: str) -> None:
        super().__init__(title, 0, 0, {"name": "none"}, maxima_only=False)
        self._words = [tree.words for tree in references.trees]

    def __len__(self) -> int:
        return len(self._words)

    def sentence(self, index: int) -> Sentence:
        words = self._words[index]
        return Sentence(words, words, [*range(len(words))])

    def stored(self, index: int) -> Attention:
        size = len(self._words[index])
        return np.empty((0, 0, size, size), np.float32)


class GivenTrees(AnyParser):
    """A parser that looks each sentence's tree up among given ones, which need not be binary."""

    def __init__(self, given: References, references: References, protocol: Protocol) -> None:
        self.protocol, self._name = protocol, given.name
        wanted = list(references.trees)
        trees = _in_their_places(given, wanted, references.title)
        self._heads: dict[int, list[int]] = {}
        self._relations: dict[int, list[str]] = {}
        self._phrases: dict[int, list[Phrase]] = {}
        self._lacking = 0
        self._notes: Counter[str | None] = Counter()
        add = self._add_arcs if protocol.arcs else self._add_phrases
        for index, (tree, reference) in enumerate(zip(trees, wanted, strict=True)):
            if tree.words and reference.words:
                add(index, tree, reference, f"{given.title}, tree {index + 1}")
                self._notes["is in lower case"] += _is_lower(tree) and not _is_lower(reference)
        for note, count in self._notes.items():
            if note and count:
                log.warning("%s %s, in %d of its trees; they are scored", given.title, note, count)
        if self._lacking:
            log.warning(
                "%s lacks %d marks that the reference counts as words; "
                "each was put in the phrases of the word before it",
                given.title,
                self._lacking,
            )
        scorable = [own if tree.words else _FAILED for tree, own in zip(trees, wanted, strict=True)]
        self.references = replace(references, trees=scorable)
        """Where the parser failed, these have a failed parse too, so the sentence is skipped."""

    def _add_arcs(self, index: int, tree: Reference, reference: Reference, where: str) -> None:
        if not tree.arcs:
            raise BalustradeError(
                f"{where}: has no arcs. The protocol {self.protocol.name} needs dependency trees, "
                "such as those of CoNLL-U."
            )
        ours, theirs = tree.arcs.words, (reference.arcs or tree.arcs).words
        for words, note in digit_maskings(theirs):
            if same_words(ours, words):
                self._heads[index], self._relations[index] = tree.arcs.heads, tree.arcs.relations
                self._notes[note] += 1
                return
        advice = " Arcs need the very same syntactic words, with their punctuation."
        raise _other_words(where, ours, theirs, advice)

    def _add_phrases(self, index: int, tree: Reference, reference: Reference, where: str) -> None:
        if (laid := overlay(tree, reference, not self.protocol.punctuation)) is None:
            advice, name = "", self.protocol.name
            if tree.words[-1] == EOS_TEXT or overlay(tree, reference, may_lack_punctuation=True):
                advice = f" For trees over the right leaves, `extract` needs --protocol {name}."
            raise _other_words(where, tree.words, reference.words, advice)
        self._phrases[index] = laid.phrases
        self._notes[laid.note] += 1
        self._lacking += len(laid.missing - reference.punctuation)

    def tree(self, sentence: SentenceAttention) -> Integers:
        if self.protocol.arcs:
            return np.array(self._heads[sentence.index], np.int64)
        leaves = sentence.leaves
        tree = Reference.of(leaves.tokens, regroup(self._phrases[sentence.index], leaves.word_of))
        return np.array(sorted({span[:2] for span in tree.spans}), np.int64).reshape(-1, 2)

    def relations(self, sentence: SentenceAttention, heads: Integers) -> list[str]:
        return self._relations[sentence.index]

    def signature(self, source: AttentionSource) -> dict[str, str | None]:
        spans = [[phrase[:2] for phrase in own] for own in self._phrases.values()]
        digest = zlib.crc32(str([spans, self._heads]).encode())
        return {"method": "given", "trees": f"{self._name}#{digest:08x}"}


def _in_their_places(given: References, wanted: Sequence[Reference], title: str) -> list[Reference]:
    """Return a tree for each sentence. Blank lines, and sentences of one word, may lack theirs."""
    trees = list(given.trees)
    if len(trees) == len(wanted):
        return trees
    layouts = [trees]
    if sum(given.filled_lines) == len(trees):
        layouts.append(_with_gaps(trees, given.filled_lines))
    every = [True] * len(wanted)
    longer = [len(each.words) > 1 for each in wanted]
    longer_without_marks = [len(each.words) - len(each.punctuation) > 1 for each in wanted]
    for present, layout in product((every, longer, longer_without_marks), layouts):
        if sum(present) == len(layout):
            if blank := len(layout) - len(trees):
                log.warning("%s: took its blank lines (%d) for failed parses", given.title, blank)
            if short := len(wanted) - len(layout):
                log.warning("%s leaves out sentences of one word (%d)", given.title, short)
            return _with_gaps(layout, present)
    raise BalustradeError(
        f"{given.title} has {len(trees)} trees, but {title} has {len(wanted)}. "
        "A failed parse must keep its place: as `(())`, or in CoNLL-U as `# skipped`."
    )


def _with_gaps(trees: Sequence[Reference], present: Sequence[bool]) -> list[Reference]:
    remaining = iter(trees)
    return [next(remaining) if is_present else _FAILED for is_present in present]


def _is_lower(tree: Reference) -> bool:
    return "".join(tree.words).islower()


def _other_words(where: str, ours: list[str], theirs: list[str], advice: str) -> BalustradeError:
    """Show both sentences, and where their words first differ."""
    a, b = ([w.lower() for w in words[:1000] if not is_punctuation(w)] for words in (ours, theirs))
    cause = "Their punctuation differs."
    for kind, first, end, their_first, their_end in SequenceMatcher(None, a, b).get_opcodes():
        if kind != "equal":
            own, other = " ".join(a[first:end]), " ".join(b[their_first:their_end])
            cause = f"It has {own!r} where the reference has {other!r}."
            break
    return BalustradeError(
        f"{where}: its words are not the reference's\n"
        f"  tree:      {' '.join(ours)}\n  reference: {' '.join(theirs)}\n{cause}{advice}"
    )
