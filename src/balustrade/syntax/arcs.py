"""A dependency tree: each word's head, and its relation to that head."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from balustrade.limits import tree_problem

ROOT = 0


@dataclass(frozen=True)
class Arcs:
    """Its words are the syntactic ones: the token `du` is the two words `de` and `le`."""

    words: list[str]
    token_of: list[int]
    """Each word's token, as an index into the `words` of its reference."""
    heads: list[int]
    """As in CoNLL: words count from 1, and the root's head is 0."""
    relations: list[str]
    punctuation: list[bool]
    tags: list[str] | None = None
    """Each word's UPOS, or else the treebank's own tag, or `_`. None if no word has a tag."""

    def without(self, dropped: Collection[int]) -> Self:
        """Return the tree without those tokens. What hung on a dropped word hangs on its head."""
        kept = [word for word, token in enumerate(self.token_of, 1) if token not in dropped]
        number_of = {ROOT: ROOT} | {old: new for new, old in enumerate(kept, 1)}

        def head_of(word: int) -> int:
            head = self.heads[word - 1]
            while head not in number_of:
                head = self.heads[head - 1]
            return number_of[head]

        tokens, gone = [self.token_of[word - 1] for word in kept], sorted(dropped)
        return replace(
            self,
            words=[self.words[word - 1] for word in kept],
            token_of=[token - bisect_left(gone, token) for token in tokens],
            heads=[head_of(word) for word in kept],
            relations=[self.relations[word - 1] for word in kept],
            punctuation=[self.punctuation[word - 1] for word in kept],
            tags=self.tags and [self.tags[word - 1] for word in kept],
        )

    def multiword_tokens(self) -> dict[int, list[str]]:
        """Return the words of each token that has several."""
        words: dict[int, list[str]] = {}
        for token, word in zip(self.token_of, self.words, strict=True):
            words.setdefault(token, []).append(word)
        return {token: parts for token, parts in words.items() if len(parts) > 1}

    @classmethod
    def from_json(cls, record: Any, tokens: int) -> Self:
        """Read the fields, for a sentence of so many tokens. A wrong one is a ValueError."""
        arcs = cls(**record)
        tags = arcs.words if arcs.tags is None else arcs.tags
        columns = arcs.words, arcs.token_of, arcs.heads, arcs.relations, arcs.punctuation, tags
        for column, kind in zip(columns, (str, int, int, str, bool, str), strict=True):
            if type(column) is not list or [*map(type, column)] != [kind] * len(arcs.words):
                raise ValueError("the lists under `arcs` do not fit each other")
        if arcs.token_of != sorted(arcs.token_of) or not {*arcs.token_of} <= {*range(tokens)}:
            raise ValueError("`token_of` does not fit the words")
        top_down(arcs.heads)
        return arcs


def top_down(heads: Sequence[int]) -> list[int]:
    """Return the words, each after its head. Heads that form no tree are a ValueError."""
    children: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads, 1):
        if not 0 <= head <= len(heads):
            raise ValueError(f"word {word} has head {head}, but there are {len(heads)} words")
        children[head].append(word)
    ordered, depths = list(children[ROOT]), [0] * len(children)
    for word in ordered:
        ordered += children[word]
        depths[word] = depths[heads[word - 1]] + 1
    if problem := tree_problem(max(depths), 0):
        raise ValueError(problem)
    if len(ordered) < len(heads):
        raise ValueError("the heads form a cycle")
    return ordered
