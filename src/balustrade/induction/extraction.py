"""From a dump to trees."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from balustrade.attention.pool import Dumps, HeadNames, Pool
from balustrade.errors import BalustradeError, check_choice
from balustrade.induction.kernels.chart import Integers
from balustrade.induction.leaves import PROTOCOLS, Leaves
from balustrade.induction.methods import METHODS, Evidence
from balustrade.induction.views import CONTROLS, View
from balustrade.spans import Span
from balustrade.syntax.escapes import format_brackets
from balustrade.threads import ordered_map


@dataclass(frozen=True)
class Tree:
    """A binary tree: its leaves, and its spans of two leaves or more in sorted order."""

    tokens: list[str]
    spans: list[Span]

    def to_brackets(self) -> str:
        return format_brackets(self.tokens, [(*span, "X") for span in self.spans])

    def to_json(self) -> str:
        return json.dumps({"tokens": self.tokens, "spans": self.spans}, ensure_ascii=False)


@dataclass(frozen=True)
class Extractor:
    """A method on some of a pool's heads, given by their indices; None stands for all."""

    method: str = "balusters"
    heads: tuple[int, ...] | None = None
    layer_means: bool = False
    control: str | None = None

    @classmethod
    def checked(
        cls,
        pool: Pool,
        protocol: str,
        method: str,
        heads: HeadNames | None = None,
        layer_means: bool = False,
        control: str | None = None,
    ) -> Self:
        check_choice("protocol", protocol, PROTOCOLS)
        check_choice("method", method, METHODS)
        if control is not None:
            check_choice("control", control, CONTROLS)
        if (method, protocol, layer_means, control) != ("balusters", "paper", False, None):
            pool.require_full_matrices()
        chosen = None if heads is None else pool.head_indices(heads)
        if chosen is not None and len(chosen) == len(pool.names):
            chosen = None
        if layer_means and chosen:
            raise BalustradeError("layer means go with all heads: name heads or ask for means")
        return cls(method, chosen, layer_means, control)


class Reading:
    """One sentence of a pool. What several extractors need of it is worked out once."""

    def __init__(self, pool: Pool, index: int, leaves: Leaves) -> None:
        self._read, self._leaves = pool.read(index), leaves
        self._views: dict[object, View] = {}

    def evidence(self, extractor: Extractor) -> Evidence:
        seen = extractor.control, extractor.layer_means
        if seen not in self._views:
            self._views[seen] = View(self._read, self._leaves, *seen)
        return METHODS[extractor.method](self._views[seen])

    def tree(self, extractor: Extractor) -> Integers:
        """Under the mirrored control the tree is flipped back, so that it can be scored."""
        spans = self.evidence(extractor).tree(extractor.heads)
        return (
            len(self._leaves) - 1 - spans[:, [1, 0]] if extractor.control == "mirrored" else spans
        )


def extract(
    dump: Dumps,
    *,
    heads: HeadNames | None = None,
    method: str = "balusters",
    protocol: str = "paper",
    layer_means: bool = False,
    threads: int | None = None,
) -> Iterator[Tree]:
    """Yield each sentence's tree, from the named heads or from all of them.

    Several dumps of the same words are pooled. A sentence that a model skipped has no leaves.
    With `layer_means`, each layer's mean attention is one more head, as in the authors' script.
    """
    with Pool(dump) as pool:
        extractor = Extractor.checked(pool, protocol, method, heads, layer_means)

        def tree(index: int) -> Tree:
            sentences = pool.sentences(index, same_subwords=protocol == "paper")
            leaves = Leaves.of(sentences[0], protocol)
            if not (leaves and all(sentence.subwords for sentence in sentences)):
                return Tree([], [])
            return Tree(
                leaves.tokens, as_spans(Reading(pool, index, leaves).tree(extractor).tolist())
            )

        yield from ordered_map(tree, range(len(pool)), threads)


def as_spans(pairs: Sequence[Sequence[int]]) -> list[Span]:
    return [(first, last) for first, last in pairs]
