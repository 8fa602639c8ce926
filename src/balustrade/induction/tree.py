"""An extracted tree: of phrases, or of dependencies."""

import json
from dataclasses import dataclass, field
from itertools import groupby
from typing import Self

from balustrade.attention.source import Sentence
from balustrade.errors import BalustradeError
from balustrade.protocols.leaves import Leaves
from balustrade.spans import Span
from balustrade.syntax.arcs import ROOT, top_down
from balustrade.syntax.display import Displayed
from balustrade.syntax.writing import NO_SPACE, Verbatim


@dataclass(frozen=True)
class Tree(Displayed):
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

    @classmethod
    def of(cls, sentence: Sentence, leaves: Leaves, heads: list[int]) -> Self:
        surface = [(sentence.words[word], len([*own])) for word, own in groupby(leaves.word_of)]
        return cls(leaves.tokens, _unbroken_subtrees(heads), heads, surface, leaves.verbatim)

    def to_json(self) -> str:
        record = {"tokens": self.tokens, "spans": self.spans, "heads": self.heads}
        return json.dumps(record, ensure_ascii=False)

    def to_conllu(self, sent_id: object = 1) -> str:
        """Return the sentence's lines, each with its end. A skipped one is a comment alone."""
        if not self.tokens:
            return "# skipped\n"
        written = self.verbatim or self._own_writing()
        lines = [f"# sent_id = {written.sent_id or sent_id}", f"# text = {written.text}"]
        for label, form, space in written.rows:
            analysis = "_\t_\t_\t_\t_"
            if label.isdecimal():
                head = self.heads[int(label) - 1]
                analysis = f"X\t_\t_\t{head}\t{'root' if head == ROOT else 'dep'}"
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
