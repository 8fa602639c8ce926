"""Pairs each sentence of a source with its reference tree."""

from collections.abc import Iterator

from balustrade.attention.source import AttentionSource
from balustrade.errors import BalustradeError
from balustrade.syntax.alignment import align_stripped, align_words
from balustrade.syntax.reference import Reference, References


class Pairing:
    """Goes through the trees once. It is an error if there is not one for each sentence."""

    def __init__(self, source: AttentionSource, references: References) -> None:
        self._source, self._title = source, references.title
        self._trees = map(self._note_part, references.trees)
        self._count = 0
        self.parts: set[str | None] = set()
        """Those of all the trees, even past the end of a limited dump, once all are read."""

    def __iter__(self) -> Iterator[tuple[int, Reference]]:
        """Yield each sentence's index, with its tree as the treebank has it."""
        for index, tree in zip(range(len(self._source)), self._trees, strict=False):
            self._count += 1
            yield index, tree
        if counts := self._unequal():
            raise BalustradeError(counts)

    def aligned(self, index: int, tree: Reference) -> Reference:
        """Return the tree over the words that the model read."""
        align = align_stripped if self._source.stripped else align_words
        words = self._source.sentences(index)[0].words
        try:
            return align(tree, words)
        except BalustradeError as error:
            counts, problem = self._unequal(), f"{self._title}, tree {index + 1}: {error}"
            raise BalustradeError(f"{counts}\n{problem}" if counts else problem) from None

    def all_aligned(self) -> Iterator[Reference | None]:
        """Yield each sentence's aligned tree, or None for a failed parse."""
        for index, tree in self:
            has_words = tree.words and self._source.sentences(index)[0].words
            yield self.aligned(index, tree) if has_words else None

    def _note_part(self, tree: Reference) -> Reference:
        self.parts.add(tree.part)
        return tree

    def _unequal(self) -> str | None:
        """Read the remaining trees, and return a complaint if they are too few or too many."""
        source, trees = self._source, self._count + sum(1 for _ in self._trees)
        if trees == len(source) or (trees > len(source) and source.limited):
            return None
        return f"{source.title} has {len(source)} sentences, but {self._title} has {trees} trees"
