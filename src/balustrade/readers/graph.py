"""A tree whose phrases may have gaps, as TIGER-XML, NEGRA export and discbracket hold it."""

from dataclasses import dataclass, field
from itertools import accumulate

from balustrade.limits import tree_problem
from balustrade.readers.labels import ROOT_LABELS, find_punctuation
from balustrade.syntax.reference import Phrase, Reference, is_punctuation


@dataclass
class Graph:
    """A discontinuous phrase gives no span. Nodes that form no tree are a ValueError."""

    words: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Each terminal's form and tag, by its id, in the order of the sentence."""
    phrases: dict[str, tuple[str, list[str]]] = field(default_factory=dict)
    """Each nonterminal's label and children, by its id."""

    def reference(self) -> Reference:
        parents = self._parents()
        forms = [word for word, _ in self.words.values()]
        tags = [(tag,) for _, tag in self.words.values()]
        has_tags = any(tag for _, tag in self.words.values())
        marks = find_punctuation(forms, tags) if has_tags else [*map(is_punctuation, forms)]
        # Loose punctuation belongs to whatever phrase surrounds it, so it counts as no gap.
        roots = {name for name, (label, _) in self.phrases.items() if label in ROOT_LABELS}
        roots -= {*parents}
        attached = [
            not mark or (name in parents and parents[name] not in roots)
            for name, mark in zip(self.words, marks, strict=True)
        ]
        before = [0, *accumulate(attached)]
        # Each node's first word, last word, attached words, and height.
        yields = {name: (i, i, int(attached[i]), 0) for i, name in enumerate(self.words)}
        spans: list[Phrase] = []
        for name in reversed(self._top_down(parents)):
            label, children = self.phrases[name]
            if below := [yields[child] for child in children if child in yields]:
                firsts, lasts, counts, heights = zip(*below, strict=True)
                first, last, count, height = min(firsts), max(lasts), sum(counts), 1 + max(heights)
                yields[name] = first, last, count, height
                if problem := tree_problem(height, 0):
                    raise ValueError(problem)
                if name not in roots and before[last + 1] - before[first] == count:
                    spans.append((first, last, label))
        tagged = [index for index, mark in enumerate(marks) if mark]
        return Reference.of(forms, spans, tagged if has_tags else None)

    def _parents(self) -> dict[str, str]:
        parents: dict[str, str] = {}
        for name, (_, children) in self.phrases.items():
            for child in children:
                if child not in self.words and child not in self.phrases:
                    raise ValueError(
                        f"an edge leads to {child!r}, which is no node of the sentence"
                    )
                if child in parents:
                    raise ValueError(f"two primary edges lead to {child!r}")
                parents[child] = name
        return parents

    def _top_down(self, parents: dict[str, str]) -> list[str]:
        order = [name for name in self.phrases if name not in parents]
        for name in order:
            order += [child for child in self.phrases[name][1] if child in self.phrases]
        if len(order) < len(self.phrases):
            raise ValueError("the edges form a cycle")
        return order
