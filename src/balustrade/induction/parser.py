"""What gives a sentence its tree: a method on some heads, or a baseline."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from balustrade.attention.heads import Head, short_names
from balustrade.attention.source import AttentionSource, Sentence
from balustrade.errors import BalustradeError, check_choice
from balustrade.induction.baselines import BASELINES, CHAINS, baseline_spans, chain_heads
from balustrade.induction.controls import CONTROLS
from balustrade.induction.evidence import ArcEvidence, Evidence, gather_evidence
from balustrade.induction.kernels.chart import Integers
from balustrade.induction.leaf_attention import SentenceAttention
from balustrade.induction.methods import BALUSTERS, COHESION, Method
from balustrade.induction.tree import DependencyTree, Tree
from balustrade.protocols.leaves import Leaves
from balustrade.protocols.protocol import PAPER, Protocol
from balustrade.spans import Span
from balustrade.syntax.reference import Reference
from balustrade.threads import ordered_map


class AnyParser(ABC):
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

    @abstractmethod
    def signature(self, source: AttentionSource) -> dict[str, str | None]:
        """Return the fields of a score's signature that tell this parser from others."""

    def blindness(self, source: AttentionSource) -> str | None:
        """Say why its trees would be much the same whatever the attention, if they would."""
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
        tree = self.tree(SentenceAttention(source, index, leaves))
        return self.as_tree(sentences[0], leaves, tree)

    def no_tree(self) -> Tree:
        return DependencyTree([], [], [], []) if self.protocol.arcs else Tree([], [])

    def as_tree(self, sentence: Sentence, leaves: Leaves, tree: Integers) -> Tree:
        if self.protocol.arcs:
            return DependencyTree.of(sentence, leaves, tree.tolist())
        return Tree(leaves.tokens, as_spans(tree))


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
        return flipped(tree, self.protocol) if self.control == "mirrored" else tree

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

    def blindness(self, source: AttentionSource) -> str | None:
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
    """Gives trees without looking at the attention."""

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


def flipped(tree: Integers, protocol: Protocol) -> Integers:
    """Return the mirror image of a binary tree's spans, or of a dependency tree's heads."""
    if protocol.arcs:
        return np.where(tree == 0, 0, len(tree) + 1 - tree)[::-1]
    return len(tree) - tree[:, [1, 0]]


def as_spans(pairs: Integers) -> list[Span]:
    return [(first, last) for first, last in pairs.tolist()]
