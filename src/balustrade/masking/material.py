"""What a model is tried on: a text, a text with its translation, or the sentences of trees."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from balustrade.corpus.sentences import read_sentences
from balustrade.errors import BalustradeError
from balustrade.files import StrPath
from balustrade.limits import MAX_LENGTH
from balustrade.readers.formats import is_named_as_trees
from balustrade.readers.treebank import read_trees
from balustrade.syntax.reference import Reference

# One line of a text; a source sentence and its translation; or a good sentence and a bad one.
Item = tuple[str, ...]


@dataclass(frozen=True)
class Material:
    kind: Literal["text", "bitext", "pairs"]
    name: str
    items: Sequence[Item]
    trees: Sequence[Reference] = ()
    """For cutting: the tree of each item's first sentence, whose words spaces then separate."""
    paradigms: Sequence[str] = ()
    """For pairs: that of each item."""
    tokenised: bool = False
    """Whether spaces separate its words already. Only our own translators care."""
    max_length: int = MAX_LENGTH
    """An item that has a sentence of more subwords is skipped."""

    def with_target(self, targets: Iterable[str], name: object) -> "Material":
        """Return the text with its translation. Blank lines at the end of either do not count."""
        sides = [source for (source,) in self.items], list(targets)
        if any(line for side in sides for line in side[min(map(len, sides)) :]):
            raise BalustradeError(
                f"{self.name} has {len(sides[0])} sentences, but its translation {name} has "
                f"{len(sides[1])}"
            )
        return replace(self, kind="bitext", items=list(zip(*sides, strict=False)))

    def first(self, limit: int | None) -> "Material":
        items, trees, paradigms = self.items[:limit], self.trees[:limit], self.paradigms[:limit]
        return replace(self, items=items, trees=trees, paradigms=paradigms)


def clean(sentence: str) -> str:
    """Return it with single spaces and composed accents: a tokeniser would score the others."""
    return " ".join(unicodedata.normalize("NFC", sentence).split())


def sentences_in(path: StrPath, language: str | None, encoding: str) -> Iterator[str]:
    """Yield the sentences of a text, as `attend` reads it, or those of a treebank."""
    if is_named_as_trees(str(path)):
        return (
            clean(tree.text or " ".join(tree.words)) for tree in read_trees(path, encoding=encoding)
        )
    return map(clean, read_sentences(path, language, encoding))


def of_text(sentences: Iterable[str], name: object, limit: int | None = None) -> Material:
    return Material("text", str(name), [(each,) for each in islice(sentences, limit)])


def of_trees(given: Iterable[Reference], name: str, limit: int | None = None) -> Material:
    trees = list(islice(given, limit))
    for number, tree in enumerate(trees, 1):
        if tree.words and tree.arcs is None:
            raise BalustradeError(
                f"{name}: tree {number} has phrases but no arcs. Give dependency trees, such as "
                "CoNLL-U."
            )
    return replace(of_text((clean(" ".join(tree.words)) for tree in trees), name), trees=trees)
