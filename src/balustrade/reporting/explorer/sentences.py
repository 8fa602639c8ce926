"""A model's sentences under one protocol, packed for the explorer's page."""

import base64
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from balustrade.attention.source import ModelAttention
from balustrade.induction.chart_kernels import Integers
from balustrade.induction.kernels import harden
from balustrade.induction.leaf_attention import SentenceAttention
from balustrade.induction.parser import baselines
from balustrade.induction.protocols import (
    TITLES,
    Counts,
    Floats,
    Leaves,
    Protocol,
    ratio,
    statistics,
)
from balustrade.reporting.names import method_title
from balustrade.reporting.subwords import readable_subwords
from balustrade.scoring.counts import column, count_sentence
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.scorer import Scorer

# Heatmaps have this many greys. No tree depends on them.
GREYS = 16


def pack(values: ArrayLike, dtype: str) -> str:
    return base64.b64encode(zlib.compress(np.asarray(values).astype(dtype).tobytes())).decode()


def pack_attention(matrices: NDArray[Any], exact: bool) -> dict[str, object]:
    """Pack heads x n x n: Eq. 1's cells (each as the step from the one before), and the greys.

    A grey is the square root of a weight's share of its head's largest, so that faint heads show.
    The cells' weights must be `exact` if the page makes trees from them. Rounded ones pack better.
    """
    size = matrices.shape[-1]
    rows, columns, peaks = harden(matrices.ravel(), size)
    steps = np.diff(rows.astype(np.int64) * size + columns, prepend=0)
    largest = matrices.max(axis=(1, 2), keepdims=True).clip(min=1e-30)
    greys = np.rint(np.sqrt(matrices.clip(min=0) / largest) * (GREYS - 1))
    wide = exact and matrices.dtype == np.float64  # as attention between words is
    return {
        "steps": pack(steps, "<u4"),
        "peaks": pack(peaks if exact else peaks.astype(np.float16), "<f8" if wide else "<f4"),
        "wide": bool(wide),
        "greys": pack(greys, "u1"),
    }


@dataclass(frozen=True)
class ProtocolSentences:
    """The sentences that a protocol gives a tree, by their indices in the source."""

    source: ModelAttention
    protocol: Protocol
    leaves: dict[int, Leaves]
    gold: dict[int, GoldSentence]
    """The sentences that have reference trees, by their indices."""
    scorer: Scorer | None

    @classmethod
    def scored(cls, scorer: Scorer) -> Self:
        gold = {each.index: each for each in scorer.gold()}
        leaves = {index: each.leaves for index, each in gold.items()}
        return cls(scorer.source.members[0], scorer.protocol, leaves, gold, scorer)

    @classmethod
    def unscored(cls, source: ModelAttention, protocol: Protocol, max_length: int) -> Self:
        leaves = {}
        for index in range(len(source)):
            sentence = source.sentence(index)
            if 0 < len(sentence.subwords) <= max_length and (own := protocol.leaves(sentence)):
                leaves[index] = own
        return cls(source, protocol, leaves, {}, None)

    def attention(self, index: int) -> SentenceAttention:
        return SentenceAttention(self.source, index, self.leaves[index])

    @property
    def measures(self) -> tuple[str, ...]:
        """The measures on the page. UUAS is left out, since it scores another tree."""
        return ("uas",) if self.protocol.arcs else ("precision", "recall", "f1")

    def scores(self, shown: Sequence[int], trees: Sequence[Integers]) -> Floats:
        """Return (sentences + 1) x measures: each tree's scores, and lastly those of all."""
        pairs = zip(shown, trees, strict=True)
        rows = np.array([count_sentence(self.gold[i], tree, self.protocol)[0] for i, tree in pairs])
        if self.protocol.arcs:
            attached, words = (_with_total(column(rows, name)) for name in ("attached", "length"))
            return np.column_stack([ratio(attached, words)])
        own = statistics(Counts(*(column(rows, name) for name in Counts._fields)))
        measures = self.protocol.measures(_with_total(own))
        return np.column_stack([measures.precision, measures.recall, measures.f1])

    def describe(self, shown: Sequence[int], exact: bool) -> dict[str, object]:
        """Return the protocol and the sentences, as the page's scripts take them.

        With `exact`, the page can run the paper's method on them.
        """
        protocol = self.protocol
        return {
            "leaf": "subword" if protocol.subwords else "word",
            "arcs": protocol.arcs,
            "exact": protocol.exact,
            "whole_sentence": protocol.whole_sentence,
            "by_sentence": protocol.by_sentence,
            "measures": [TITLES.get(name, name) for name in self.measures],
            "baseline": self._strongest_baseline(shown) if self.gold else None,
            "sentences": [self._describe_sentence(index, exact) for index in shown],
        }

    def _strongest_baseline(self, shown: Sequence[int]) -> dict[str, object]:
        scores = {
            baseline.name: self.scores(shown, [baseline.tree(self.attention(i)) for i in shown])
            for baseline in baselines(self.protocol)
        }
        headline = self.measures.index(self.protocol.headline)
        name = max(scores, key=lambda name: scores[name][-1, headline])
        return {"title": method_title(name), "scores": scores[name].round(3).tolist()}

    def _describe_sentence(self, index: int, exact: bool) -> dict[str, object]:
        tokens, continued = self.leaves[index].tokens, []
        if self.protocol.subwords:
            sentence = self.source.sentence(index)
            tokens, word_of = readable_subwords(sentence), sentence.word_of
            continued = [i for i in range(len(tokens) - 1) if word_of[i] == word_of[i + 1]]
        (matrices,) = self.attention(index).between_leaves().parts
        return {
            "tokens": tokens,
            "continued": continued,
            "reference": _reference(self.gold[index]) if self.gold else None,
            "attention": pack_attention(np.asarray(matrices), exact),
        }


def _reference(gold: GoldSentence) -> Sequence[object]:
    """Return the labelled spans; or each word's head, counting from 0, with its relation."""
    if gold.arcs:
        return [(head - 1, gold.arcs.relations[i]) for i, head in enumerate(gold.arcs.heads)]
    return gold.labelled()


def _with_total(values: NDArray[np.number]) -> Floats:
    """Add the sum over the last axis, which is the sentences, as one more sentence."""
    return np.concatenate([values, values.sum(axis=-1, keepdims=True)], axis=-1, dtype=np.float64)
