"""TIGER-XML. Secondary edges are ignored, and a discontinuous constituent gives no span."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from xml.parsers import expat

from balustrade.errors import BalustradeError
from balustrade.limits import tree_problem
from balustrade.syntax.brackets import ROOT_LABELS
from balustrade.syntax.reference import Phrase, Reference, is_punctuation, is_punctuation_tag

# All but character references and XML's own five names.
_ENTITY = re.compile(r"<!ENTITY|&(?!(?:amp|lt|gt|quot|apos);)[\w.:-]+;")


@dataclass
class _Graph:
    words: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Each terminal's form and tag, by its id."""
    phrases: dict[str, tuple[str, list[str]]] = field(default_factory=dict)
    """Each nonterminal's label and children."""
    elements: int = 0

    def add(self, element: str, attributes: dict[str, str]) -> None:
        self.elements += element != "edge"
        if problem := tree_problem(0, self.elements):
            raise ValueError(problem)
        name = attributes.get("id") or attributes.get("xml:id", "")
        if element in ("t", "nt") and (name in self.words or name in self.phrases):
            raise ValueError(f"two nodes have the id {name!r}")
        if element == "t":
            if not (word := attributes.get("word", "").strip()):
                raise ValueError(f"the terminal {name!r} has no `word`")
            self.words[name] = word, attributes.get("pos", "")
        elif element == "nt":
            self.phrases[name] = attributes.get("cat", ""), []
        elif element == "edge" and self.phrases:
            children = next(reversed(self.phrases.values()))[1]
            children.append(attributes.get("idref", ""))
            if problem := tree_problem(0, len(children)):
                raise ValueError(problem)

    def reference(self) -> Reference:
        parents = self._parents()
        forms = [word for word, _ in self.words.values()]
        has_tags = any(tag for _, tag in self.words.values())
        marks = [
            is_punctuation_tag(tag) if has_tags else is_punctuation(word)
            for word, tag in self.words.values()
        ]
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


def read_tiger(lines: Iterable[str], name: str) -> Iterator[Reference]:
    parser = expat.ParserCreate()
    graphs: list[_Graph] = []
    done: list[Reference] = []
    depth = number = 0
    found = started = False

    def start(element: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if problem := tree_problem(depth, 0):
            raise ValueError(problem)
        if element == "graph":
            graphs.append(_Graph())
        elif graphs:
            graphs[-1].add(element, attributes)

    def end(element: str) -> None:
        nonlocal depth, found
        depth -= 1
        found |= element in ("graph", "corpus", "subcorpus")
        if element == "graph":
            done.append(graphs.pop().reference())

    parser.StartElementHandler, parser.EndElementHandler = start, end
    try:
        for number, line in enumerate(lines, 1):  # noqa: B007 (the errors below name the line)
            if entity := _ENTITY.search(line):
                raise ValueError(f"has {entity[0]}, and entities are never expanded")
            # A declaration must come first, but some files have blank lines before it.
            if started := started or bool(line := line.lstrip()):
                parser.Parse(f"{line}\n", False)
            yield from done
            done.clear()
        parser.Parse("", True)
    except expat.ExpatError as error:
        problem = expat.ErrorString(error.code)
        raise BalustradeError(f"{name}, line {number}: is not well-formed XML: {problem}") from None
    except ValueError as error:
        raise BalustradeError(f"{name}, line {number}: {error}") from None
    yield from done
    if not found:
        raise BalustradeError(f"{name}, line 1: is XML, but not TIGER-XML: it has no <graph>")
