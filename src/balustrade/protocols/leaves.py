"""The leaves of a sentence's tree: its subwords, some of its words, or its syntactic words."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Self

from balustrade.attention.source import Sentence
from balustrade.syntax.reference import Reference
from balustrade.syntax.writing import Verbatim


@dataclass(frozen=True)
class Leaves:
    tokens: list[str]
    word_of: list[int]
    """Each leaf's word. EOS is a piece of the last one, and `de` and `le` are pieces of `du`."""
    merged: bool
    """Whether the leaves are words, so that the subwords' attention has to be merged."""
    verbatim: Verbatim | None = field(default=None, compare=False, repr=False)
    """How a reference in CoNLL-U writes these leaves."""

    @classmethod
    def subwords(cls, sentence: Sentence) -> Self:
        last = len(sentence.words) - 1
        word_of = [last if word is None else word for word in sentence.word_of]
        return cls(sentence.subwords, word_of, merged=False)

    @classmethod
    def words(cls, sentence: Sentence, dropped: Collection[int]) -> Self:
        kept = [index for index in range(len(sentence.words)) if index not in dropped]
        return cls([sentence.words[index] for index in kept], kept, merged=True)

    @classmethod
    def syntactic_words(cls, sentence: Sentence, tree: Reference | None) -> Self:
        """Return the words of the tree's arcs; or the sentence's own, with `du` as `de le`."""
        if tree and tree.arcs:
            return cls(tree.arcs.words, tree.arcs.token_of, merged=True, verbatim=tree.verbatim)
        parts = [sentence.multiword.get(i, [word]) for i, word in enumerate(sentence.words)]
        word_of = [index for index, own in enumerate(parts) for _ in own]
        words = [part for own in parts for part in own]
        return cls(words, word_of, merged=True, verbatim=sentence.verbatim)

    def __len__(self) -> int:
        return len(self.tokens)

    def places(self, sentence: Sentence) -> tuple[list[int], list[int]]:
        """Number the words that have leaves. Return each position's number, and each leaf's.

        A position that is dropped has -1.
        """
        kept = dict.fromkeys(self.word_of)
        numbers: dict[int | None, int] = {word: number for number, word in enumerate(kept)}
        of_positions = [numbers.get(word, -1) for word in sentence.word_of]
        return of_positions, [numbers[word] for word in self.word_of]
