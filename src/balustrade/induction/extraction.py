"""From a dump to trees."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from balustrade.attention.dump import Attention, Dump
from balustrade.attention.heads import HeadNames, head_indices
from balustrade.errors import BalustradeError
from balustrade.files import StrPath
from balustrade.induction import kernels
from balustrade.spans import Span
from balustrade.syntax.brackets import format_brackets


@dataclass(frozen=True)
class Tree:
    """A binary tree: its leaves, and its spans of two leaves or more in sorted order."""

    tokens: list[str]
    spans: list[Span]

    def to_brackets(self) -> str:
        return format_brackets(self.tokens, self.spans)

    def to_json(self) -> str:
        return json.dumps({"tokens": self.tokens, "spans": self.spans}, ensure_ascii=False)


def extract(
    dump: StrPath, *, heads: HeadNames | None = None, layer_means: bool = False
) -> Iterator[Tree]:
    """Yield each sentence's tree, from the named heads or from all of them.

    With `layer_means`, each layer's mean attention is one more head, as in the authors' script.
    """
    with Dump(dump) as opened:
        chosen = choose_heads(opened, heads, layer_means)
        for index, sentence in enumerate(opened.sentences):
            yield Tree(sentence.subwords, tree_spans(opened.attention(index), chosen, layer_means))


def choose_heads(dump: Dump, heads: HeadNames | None, layer_means: bool) -> list[int] | None:
    """The indices of the named heads; None stands for all."""
    if heads is None:
        return None
    chosen = head_indices(heads, dump.layers, dump.heads)
    if layer_means and len(chosen) < dump.layers * dump.heads:
        raise BalustradeError("layer means go with all heads: name heads or ask for means")
    return chosen


def tree_spans(
    attention: Attention, heads: Sequence[int] | None = None, layer_means: bool = False
) -> list[Span]:
    """One sentence's tree. `heads` are indices, counted layer by layer."""
    size = attention.shape[-1]
    matrices = attention.reshape(-1, size, size)
    weights = kernels.baluster_weights(matrices if heads is None else matrices[sorted(heads)])
    total = weights.sum(axis=0)
    if layer_means:
        total += kernels.baluster_weights(attention.mean(axis=1, dtype=np.float64)).sum(axis=0)
    return sorted((first, last) for first, last in kernels.best_tree(total, size).tolist())
