"""NEGRA's export format, versions 3 and 4: a line for each word, and then one for each phrase."""

import re
from collections.abc import Iterable, Iterator

from balustrade.errors import BalustradeError
from balustrade.limits import tree_problem
from balustrade.readers.graph import Graph
from balustrade.syntax.reference import Reference

NO_PARENT = "0"
_PHRASE = re.compile(r"#([5-9]\d\d|[1-9]\d{3,})")
_KEYWORD = re.compile(r"\s*(#BOS|#EOS|#BOT|#EOT)(\s|$)")
_COLUMNS = "expected the columns word, (lemma,) tag, morph, edge and parent"


class _Sentence:
    def __init__(self, line: int) -> None:
        self.line = line
        self._graph = Graph()
        self._parents: dict[str, str] = {}

    def add(self, line: str) -> None:
        """Take in the line of a word or a phrase."""
        if (columns := _columns(line)) is None:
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
            elif parent != NO_PARENT:
                raise ValueError(f"the parent of {name} is #{parent}, which the sentence lacks")
        for name, (_, children) in self._graph.phrases.items():
            if not children:  # it may be a word that looks like a phrase's number
                raise ValueError(f"the phrase #{name} has no children")
        return self._graph.reference()


def _columns(line: str) -> tuple[str, str, str] | None:
    """Return a line's word, tag and parent, or None if it has no such columns."""
    # Where tabs part the columns, a word may hold a space.
    for separator in r" *\t[ \t]*", r"[ \t]+":
        fields = re.split(separator, line.strip(" \t"))
        fields[1:] = re.split(separator, re.sub(r"\s%%.*", "", "\t".join(fields[1:])).strip())
        # Secondary edges add two columns each, so an even number means that there is a lemma.
        lemma = 1 if len(fields) % 2 == 0 else 0
        if len(fields) >= 5 and fields[0].strip() and fields[4 + lemma].isdecimal():
            return fields[0], fields[1 + lemma], fields[4 + lemma]
    return None


def read_export(lines: Iterable[str], name: str) -> Iterator[Reference]:
    """Read each sentence from `#BOS` to `#EOS`. The tables from `#BOT` to `#EOT` are ignored."""
    sentence: _Sentence | None = None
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
                sentence = _Sentence(number)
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
