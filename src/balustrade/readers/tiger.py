"""TIGER-XML. Secondary edges are ignored, and a discontinuous constituent gives no span."""

from collections.abc import Iterable, Iterator

from balustrade.corpus.xml_stream import XmlReader
from balustrade.errors import BalustradeError
from balustrade.limits import tree_problem
from balustrade.readers.graph import Graph
from balustrade.syntax.reference import Reference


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


def read_tiger(lines: Iterable[str], name: str) -> Iterator[Reference]:
    reader = _TigerReader()
    yield from reader.read(lines, name)
    if not reader.is_tiger:
        raise BalustradeError(f"{name}, line 1: is XML, but not TIGER-XML: it has no <graph>")
