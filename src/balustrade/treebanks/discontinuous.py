"""Reads the formats whose phrases may have gaps: NEGRA export and TIGER-XML."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from balustrade.corpus.xml_formats import XmlReader
from balustrade.support.errors import BalustradeError
from balustrade.support.limits import tree_problem
from balustrade.treebanks.labels import ROOT_LABELS, find_punctuation
from balustrade.treebanks.reference import Phrase, Reference, is_punctuation

# The parts of NEGRA export.
_NO_PARENT = "0"
_PHRASE = re.compile(r"#([5-9]\d\d|[1-9]\d{3,})")
_KEYWORD = re.compile(r"\s*(#BOS|#EOS|#BOT|#EOT)(\s|$)")
_COLUMNS = "expected the columns word, (lemma,) tag, morph, edge and parent"


@dataclass
class Graph:
    """A sentence's words and phrases, by their ids. A phrase's words need not be adjacent."""

    words: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Each terminal's form and tag, by its id, in the order of the sentence."""
    phrases: dict[str, tuple[str, list[str]]] = field(default_factory=dict)
    """Each nonterminal's label and children, by its id."""

    def reference(self) -> Reference:
        """Return the tree. A phrase with a gap gives no span. A non-tree is a ValueError."""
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


def read_export(lines: Iterable[str], name: str) -> Iterator[Reference]:
    """Read each sentence from `#BOS` to `#EOS`. The tables from `#BOT` to `#EOT` are ignored."""
    sentence: _ExportSentence | None = None
    table_start = 0
    for number, line in enumerate(lines, 1):
        keyword = found[1] if (found := _KEYWORD.match(line)) else None
        if keyword == "#BOS" and (sentence or table_start):
            break
        try:
            if sentence and keyword == "#EOS":
                yield sentence.reference()
                sentence = None
            elif sentence and line.strip():
                sentence.add(line)
            elif keyword == "#BOS":
                if "--" in line.partition("%%")[0].split():
                    raise ValueError("a word's columns follow `#BOS`: a line break is missing")
                sentence = _ExportSentence(number)
            elif keyword in ("#BOT", "#EOT"):
                table_start = number if keyword == "#BOT" else 0
            elif not (table_start or re.match(r"\s*($|%%|#FORMAT|# )", line)):
                raise ValueError(f"{line[:40]!r} is in no sentence: `#BOS` is missing")
        except ValueError as error:
            raise BalustradeError(f"{name}, line {number}: {error}") from None
    if sentence:
        raise BalustradeError(f"{name}, line {sentence.line}: this `#BOS` has no `#EOS`")
    if table_start:
        raise BalustradeError(f"{name}, line {table_start}: this `#BOT` has no `#EOT`")


class _ExportSentence:
    def __init__(self, line: int) -> None:
        self.line = line
        self._graph = Graph()
        self._parents: dict[str, str] = {}

    def add(self, line: str) -> None:
        """Take in the line of a word or a phrase."""
        if (columns := _export_columns(line)) is None:
            if not line.lstrip().startswith("%%"):
                raise ValueError(_COLUMNS)
            return
        word, tag, parent = columns
        if _PHRASE.fullmatch(word):
            name = word.removeprefix("#")
            if name in self._graph.phrases:
                raise ValueError(f"two phrases have the number {word}")
            self._graph.phrases[name] = tag, []
        else:
            name = f"word {len(self._graph.words) + 1}"
            self._graph.words[name] = word, "" if tag == "--" else tag
        self._parents[name] = parent
        if problem := tree_problem(0, len(self._parents)):
            raise ValueError(problem)

    def reference(self) -> Reference:
        for name, parent in self._parents.items():
            if parent in self._graph.phrases:
                self._graph.phrases[parent][1].append(name)
            elif parent != _NO_PARENT:
                raise ValueError(f"the parent of {name} is #{parent}, which the sentence lacks")
        for name, (_, children) in self._graph.phrases.items():
            if not children:  # it may be a word that looks like a phrase's number
                raise ValueError(f"the phrase #{name} has no children")
        return self._graph.reference()


def _export_columns(line: str) -> tuple[str, str, str] | None:
    """Return a line's word, tag and parent, or None if it has no such columns."""
    # Where tabs separate the columns, a word may hold a space.
    for separator in r" *\t[ \t]*", r"[ \t]+":
        fields = re.split(separator, line.strip(" \t"))
        fields[1:] = re.split(separator, re.sub(r"\s%%.*", "", "\t".join(fields[1:])).strip())
        # Secondary edges add two columns each, so an even number means that there is a lemma.
        lemma = 1 if len(fields) % 2 == 0 else 0
        if len(fields) >= 5 and fields[0].strip() and fields[4 + lemma].isdecimal():
            return fields[0], fields[1 + lemma], fields[4 + lemma]
    return None


def read_tiger(lines: Iterable[str], name: str) -> Iterator[Reference]:
    """Read each <graph> of TIGER-XML. Secondary edges are ignored."""
    reader = _TigerReader()
    yield from reader.read(lines, name)
    if not reader.is_tiger:
        raise BalustradeError(f"{name}, line 1: is XML, but not TIGER-XML: it has no <graph>")


class _TigerReader(XmlReader[Reference]):
    def __init__(self) -> None:
        super().__init__()
        self.is_tiger = False
        self._graph: Graph | None = None
        self._elements = 0

    def start(self, element: str, attributes: dict[str, str]) -> None:
        if element == "graph":
            if self._graph:
                raise ValueError("has a <graph> inside another")
            self._graph, self._elements = Graph(), 0
        elif self._graph:
            self._add(self._graph, element, attributes)
        elif element == "t" and "word" in attributes:
            raise ValueError(f"the word {attributes['word']!r} is in no <graph>")

    def end(self, element: str) -> None:
        self.is_tiger |= element in ("graph", "corpus", "subcorpus")
        if element == "graph" and self._graph:
            self.done.append(self._graph.reference())
            self._graph = None

    def _add(self, graph: Graph, element: str, attributes: dict[str, str]) -> None:
        self._elements += element != "edge"
        if problem := tree_problem(0, self._elements):
            raise ValueError(problem)
        name = attributes.get("id") or attributes.get("xml:id", "")
        if element in ("t", "nt") and (name in graph.words or name in graph.phrases):
            raise ValueError(f"two nodes have the id {name!r}")
        if element == "t":
            if not (word := attributes.get("word", "").strip()):
                raise ValueError(f"the terminal {name!r} has no `word`")
            graph.words[name] = word, attributes.get("pos", "")
        elif element == "nt":
            graph.phrases[name] = attributes.get("cat", ""), []
        elif element == "edge" and graph.phrases:
            children = next(reversed(graph.phrases.values()))[1]
            children.append(attributes.get("idref", ""))
            if problem := tree_problem(0, len(children)):
                raise ValueError(problem)
