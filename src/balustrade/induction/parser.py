"""The trees that parsers give, and two kinds of parser: a method on some heads, and a baseline."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import ClassVar, Self

import numpy as np

from balustrade.attention.heads import Head, short_names
from balustrade.attention.source import AttentionSource, Sentence
from balustrade.induction.baselines import BASELINES, CHAINS, baseline_spans, chain_heads
from balustrade.induction.chart_kernels import Integers
from balustrade.induction.controls import CONTROLS
from balustrade.induction.evidence import ArcEvidence, Evidence, gather_evidence
from balustrade.induction.leaf_attention import SentenceAttention
from balustrade.induction.methods import BALUSTERS, COHESION, Method
from balustrade.induction.protocols import PAPER, Leaves, Protocol
from balustrade.support.errors import BalustradeError, check_choice
from balustrade.support.threads import ordered_map
from balustrade.treebanks.display import DisplayableTree
from balustrade.treebanks.reference import NO_SPACE, ROOT, Reference, Span, Verbatim, top_down


@dataclass(frozen=True)
class Tree(DisplayableTree):
    """A binary tree: its leaves, and its spans of two leaves or more in sorted order."""

    tokens: list[str]
    spans: list[Span]

    def leaves_and_phrases(self) -> tuple[list[str], list[tuple[int, int, str]]]:
        return self.tokens, [(first, last, "X") for first, last in self.spans]

    def to_json(self) -> str:
        return json.dumps({"tokens": self.tokens, "spans": self.spans}, ensure_ascii=False)

    def to_conllu(self, sent_id: object = 1) -> str:
        raise BalustradeError("CoNLL-U holds arcs, and these are phrases: use `dependency`")


@dataclass(frozen=True)
class DependencyTree(Tree):
    """A tree with one root. Its `spans` are those of the subtrees that have no gap."""

    heads: list[int]
    """As in CoNLL: words count from 1, and the root's head is 0."""
    surface: list[tuple[str, int]]
    """Each word that the model read, and how many of `tokens` it is: `du` is two."""
    verbatim: Verbatim | None = field(default=None, compare=False, repr=False)
    """What a reference in CoNLL-U says of the sentence."""
    relations: list[str] | None = None
    """Each word's relation to its head, if the parser gives those."""

    @classmethod
    def of(
        cls, sentence: Sentence, leaves: Leaves, heads: list[int], relations: list[str] | None
    ) -> Self:
        surface = [(sentence.words[word], len([*own])) for word, own in groupby(leaves.word_of)]
        spans = _unbroken_subtrees(heads)
        return cls(leaves.tokens, spans, heads, surface, leaves.verbatim, relations)

    def to_json(self) -> str:
        record = {"tokens": self.tokens, "spans": self.spans, "heads": self.heads}
        record |= {"relations": self.relations} if self.relations else {}
        return json.dumps(record, ensure_ascii=False)

    def to_conllu(self, sent_id: object = 1) -> str:
        """Return the sentence's lines, each with its end. A skipped one is a comment alone."""
        if not self.tokens:
            return "# skipped\n"
        written = self.verbatim or self._own_writing()
        lines = [f"# sent_id = {written.sent_id or sent_id}", f"# text = {written.text}"]
        relations = self.relations or ["root" if head == ROOT else "dep" for head in self.heads]
        for label, form, space in written.rows:
            analysis = "_\t_\t_\t_\t_"
            if label.isdecimal():
                word = int(label) - 1
                analysis = f"X\t_\t_\t{self.heads[word]}\t{relations[word]}"
            lines.append(f"{label}\t{form}\t_\t{analysis}\t_\t{'_' if space else NO_SPACE}")
        return "\n".join(lines) + "\n"

    def _own_writing(self) -> Verbatim:
        rows, done = [], 0
        for form, count in self.surface:
            if count > 1:
                rows.append((f"{done + 1}-{done + count}", form, True))
            rows += [(str(i + 1), self.tokens[i], True) for i in range(done, done + count)]
            done += count
        return Verbatim(None, " ".join(form for form, _ in self.surface), rows)


def _unbroken_subtrees(heads: list[int]) -> list[Span]:
    below = {word: [word - 1] for word in range(1, len(heads) + 1)}
    for word in reversed(top_down(heads)):
        if heads[word - 1] != ROOT:
            below[heads[word - 1]] += below[word]
    spans = ((min(own), max(own), len(own)) for own in below.values())
    return sorted((first, last) for first, last, size in spans if 1 < size == last - first + 1)


class AnyParser(ABC):
    """What every parser offers: a method, a baseline, a fitted parser, or given trees."""

    protocol: Protocol
    reads_attention: ClassVar[bool] = False

    @abstractmethod
    def tree(self, sentence: SentenceAttention) -> Integers:
        """Return the tree's spans, as (n - 1) x 2; or, for arcs, each word's head as in CoNLL."""

    def tree_among(self, sentence: SentenceAttention, words: Integers) -> Integers | None:
        """Return the heads of a dependency tree that is built on these words alone, for UUAS.

        They count along `words`. A parser that cannot build its tree again returns None.
        """
        return None

    def relations(self, sentence: SentenceAttention, heads: Integers) -> list[str] | None:
        """Return each word's relation to its head in the parser's tree, if it gives those."""
        return None

    @abstractmethod
    def signature(self, source: AttentionSource) -> dict[str, str | None]:
        """Return the fields of a score's signature that tell this parser from others."""

    def why_degenerate(self, source: AttentionSource) -> str | None:
        """Return the reason, if its trees would be much the same whatever the attention."""
        return None

    def parse(
        self,
        source: AttentionSource,
        threads: int | None = None,
        references: Iterable[Reference | None] | None = None,
    ) -> Iterator[Tree]:
        """Yield each sentence's tree. A sentence that a model skipped has no leaves.

        `references` are over the sentences' words, and decide which of those are leaves.
        """
        numbered = enumerate([None] * len(source) if references is None else references)
        return ordered_map(lambda pair: self._parse(source, *pair), numbered, threads)

    def _parse(self, source: AttentionSource, index: int, reference: Reference | None) -> Tree:
        sentences = source.sentences(index, same_subwords=self.protocol.subwords)
        leaves = self.protocol.leaves(sentences[0], reference)
        if not (leaves and all(sentence.subwords for sentence in sentences)):
            return self.no_tree()
        tree = self.tree(read := SentenceAttention(source, index, leaves))
        if self.protocol.arcs:
            return DependencyTree.of(
                sentences[0], leaves, tree.tolist(), self.relations(read, tree)
            )
        return Tree(leaves.tokens, as_spans(tree))

    def no_tree(self) -> Tree:
        return DependencyTree([], [], [], []) if self.protocol.arcs else Tree([], [])


@dataclass(frozen=True)
class Parser(AnyParser):
    """A method on some heads, over a protocol's leaves. By default it is the paper's."""

    reads_attention = True

    method: Method = BALUSTERS
    protocol: Protocol = PAPER
    heads: tuple[Head, ...] | None = None
    """None stands for all."""
    layer_means: bool = False
    """Whether each layer's mean attention is one more head, as in the authors' script."""
    control: str | None = None

    def __post_init__(self) -> None:
        if self.control is not None:
            check_choice("control", self.control, CONTROLS)
        if self.layer_means and self.heads:
            raise BalustradeError("layer means go with all heads: name heads or ask for means")

    def check(self, source: AttentionSource) -> None:
        """Refuse a source that keeps too little for this parser."""
        maxima_suffice = self.method == BALUSTERS and self.protocol.subwords
        if not maxima_suffice or self.layer_means or self.control:
            source.require_full_matrices()

    def evidence(self, sentence: SentenceAttention) -> Evidence:
        return gather_evidence(self.method, sentence.between_leaves(self.control, self.layer_means))

    def tree(self, sentence: SentenceAttention) -> Integers:
        heads = sentence.source.indices(self.heads) if self.heads else None
        tree = self.evidence(sentence).tree(heads)
        return mirror_tree(tree, self.protocol) if self.control == "mirrored" else tree

    def tree_among(self, sentence: SentenceAttention, words: Integers) -> Integers:
        evidence = self.evidence(sentence)
        assert isinstance(evidence, ArcEvidence)
        if self.control == "mirrored":
            evidence = ArcEvidence(evidence.weights[:, ::-1, ::-1])
        return evidence.among(words).tree(sentence.source.indices(self.heads or ()) or None)

    def signature(self, source: AttentionSource) -> dict[str, str | None]:
        if self.heads:
            heads = short_names([source.heads[index] for index in source.indices(self.heads)])
        else:
            heads = f"all {len(source.heads)}" + (" and layer means" if self.layer_means else "")
        return {"method": self.method.name, "heads": heads, "control": self.control}

    def why_degenerate(self, source: AttentionSource) -> str | None:
        if self.method != COHESION:
            return None
        if all(member.causal for member in source.members):
            return (
                "cohesion cannot see a causal model's attention: no attention can leave a span "
                "that starts the sentence, so its trees branch left. Fit a probe instead."
            )
        if self.protocol.subwords:
            return (
                f"cohesion cannot see the attention under the protocol {self.protocol.name}: many "
                "heads attend to EOS, so nearly all its spans reach to it. Use words as leaves."
            )
        return None


@dataclass(frozen=True)
class Baseline(AnyParser):
    """A parser that gives trees without looking at the attention."""

    name: str
    protocol: Protocol = PAPER

    def __post_init__(self) -> None:
        check_choice("baseline", self.name, CHAINS if self.protocol.arcs else BASELINES)

    def tree(self, sentence: SentenceAttention) -> Integers:
        if self.protocol.arcs:
            return np.array(chain_heads(self.name, len(sentence.leaves)), np.int64)
        spans = baseline_spans(self.name, sentence.leaves.word_of)
        return np.array(spans, np.int64).reshape(-1, 2)

    def tree_among(self, sentence: SentenceAttention, words: Integers) -> Integers:
        return np.array(chain_heads(self.name, len(words)), np.int64)

    def signature(self, source: AttentionSource) -> dict[str, str | None]:
        return {"method": self.name, "heads": "none"}


def baselines(protocol: Protocol) -> list[Baseline]:
    return [Baseline(name, protocol) for name in (CHAINS if protocol.arcs else BASELINES)]


def mirror_tree(tree: Integers, protocol: Protocol) -> Integers:
    """Return the mirror image of a binary tree's spans, or of a dependency tree's heads."""
    if protocol.arcs:
        return np.where(tree == 0, 0, len(tree) + 1 - tree)[::-1]
    return len(tree) - tree[:, [1, 0]]


def as_spans(pairs: Integers) -> list[Span]:
    return [(first, last) for first, last in pairs.tolist()]
