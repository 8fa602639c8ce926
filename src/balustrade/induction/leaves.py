"""What a tree's leaves are under each protocol."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from balustrade.attention.dump import Sentence
from balustrade.syntax.reference import is_punctuation

PROTOCOLS = ("paper", "words", "standard")


@dataclass(frozen=True)
class Leaves:
    tokens: list[str]
    word_of: list[int]
    """Each leaf's word. EOS is a piece of the last one."""
    merged: bool
    """Whether the leaves are words, so that the subwords' attention has to be merged."""

    @classmethod
    def of(
        cls, sentence: Sentence, protocol: str, punctuation: Collection[int] | None = None
    ) -> Self:
        """Without a reference's `punctuation`, a word's characters tell whether it is any."""
        words = sentence.words
        if protocol == "paper":
            word_of = [len(words) - 1 if word is None else word for word in sentence.word_of]
            return cls(sentence.subwords, word_of, merged=False)
        if protocol == "words":
            punctuation = ()
        elif punctuation is None:
            punctuation = {index for index, word in enumerate(words) if is_punctuation(word)}
        kept = [index for index in range(len(words)) if index not in punctuation]
        return cls([words[index] for index in kept], kept, merged=True)

    def __len__(self) -> int:
        return len(self.tokens)

    def leaf_of(self, sentence: Sentence) -> list[int]:
        """Where the leaves are words: each position's leaf, or -1 if it is dropped."""
        leaves: dict[int | None, int] = {word: leaf for leaf, word in enumerate(self.word_of)}
        return [leaves.get(word, -1) for word in sentence.word_of]
