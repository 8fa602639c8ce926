"""Reads sentences from markup: TMX, and the SGML test sets of WMT, NIST and IWSLT.

TMX goes through an XML parser, and so does TIGER-XML in `treebanks`. The test sets have a sentence
in each <seg>. They are rarely well-formed XML, and a parser would lose a sentence's raw `&` or
`<`, so regular expressions read them.
"""

import html
import html.entities
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar
from xml.parsers import expat

from balustrade.corpus.languages import matching_languages, missing_language_error
from balustrade.support.errors import BalustradeError
from balustrade.support.limits import LINE_CHARACTERS, tree_problem

Item = TypeVar("Item")

# All but character references and XML's own five names.
_CUSTOM_ENTITY = re.compile(r"<!ENTITY|&(?!(?:amp|lt|gt|quot|apos);)[\w.:-]+;")
# Between SGML's sentences: a tag, or an element such as <url>...</url> that is about the document.
_MARKUP = re.compile(
    r"\s*(?:<(?!(?:seg|p|doc|hl|h1)\b)(\w+)[^<>]*+>[^<]++</\1>|<(?P<tag>[^\s<>]+)[^<>]*>)\s*",
    re.IGNORECASE,
)
_SEG_END = re.compile(r"</seg\s*>", re.IGNORECASE)
_SEG_START = re.compile(r"<seg[\s>]", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")
# In TMX, these hold the formatting codes of the document that a sentence came from.
_TMX_CODES = {"bpt", "ept", "it", "ph", "ut"}


class XmlReader(Generic[Item]):
    """Parses XML line by line, and never expands entities.

    A subclass puts what it finds into `done`, and raises a ValueError for what is wrong.
    """

    def __init__(self) -> None:
        self.done: list[Item] = []
        self._depth = 0

    def start(self, element: str, attributes: dict[str, str]) -> None:
        """Take in an opening tag."""

    def end(self, element: str) -> None:
        """Take in a closing tag."""

    def text(self, characters: str) -> None:
        """Take in the text between two tags, or a part of it."""

    def read(self, lines: Iterable[str], name: str) -> Iterator[Item]:
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self.text
        number, started = 0, False
        try:
            for number, line in enumerate(lines, 1):  # noqa: B007 (the errors below name the line)
                if entity := _CUSTOM_ENTITY.search(line):
                    raise ValueError(f"has {entity[0]}, and entities are never expanded")
                # A declaration must come first, but some files have blank lines before it.
                if started := started or bool(line := line.lstrip()):
                    parser.Parse(f"{line}\n", False)
                yield from self.done
                self.done.clear()
            parser.Parse("", True)
        except expat.ExpatError as error:
            problem = f"is not well-formed XML: {expat.ErrorString(error.code)}"
            raise BalustradeError(f"{name}, line {number}: {problem}") from None
        except ValueError as error:
            raise BalustradeError(f"{name}, line {number}: {error}") from None
        yield from self.done

    def _start(self, element: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if problem := tree_problem(self._depth, 0):
            raise ValueError(problem)
        self.start(element, attributes)

    def _end(self, element: str) -> None:
        self._depth -= 1
        self.end(element)


def read_tmx(lines: Iterable[str], name: str, language: str) -> Iterator[str]:
    """Yield each unit's sentence in the language, or an empty one if it has none."""
    reader = _TmxReader(language)
    yield from reader.read(lines, name)
    if not matching_languages(language, reader.languages):
        found = ", ".join(sorted(reader.languages)) or "no sentences"
        raise BalustradeError(f"{name}: has nothing in {language}; it has {found}")


class _TmxReader(XmlReader[str]):
    def __init__(self, language: str) -> None:
        super().__init__()
        self.languages: set[str] = set()
        self._wanted = language
        self._unit: list[tuple[str, str]] = []
        """The open unit's sentences, each after its language."""
        self._language = ""
        self._segment: str | None = None
        self._open_codes = 0

    def start(self, element: str, attributes: dict[str, str]) -> None:
        if element == "tuv":
            self._language = attributes.get("xml:lang") or attributes.get("lang", "")
            if not self._language:
                raise ValueError("a <tuv> has no `xml:lang`")
            self.languages.add(self._language)
        elif element == "seg":
            self._segment = ""
        self._open_codes += element in _TMX_CODES

    def text(self, characters: str) -> None:
        if self._segment is not None and not self._open_codes:
            self._segment += characters
            if len(self._segment) > LINE_CHARACTERS:
                raise ValueError(f"a <seg> is past the limit of {LINE_CHARACTERS:,} characters")

    def end(self, element: str) -> None:
        self._open_codes -= element in _TMX_CODES
        if element == "seg":
            self._unit.append((self._language, self._segment or ""))
            self._segment = None
        elif element == "tu":
            chosen = _chosen(self._wanted, tuple(language for language, _ in self._unit))
            if len(chosen) > 1:
                raise ValueError(
                    f"a unit has {' and '.join(chosen)}, and each could be {self._wanted}. "
                    "Name the language with its region, as in pt_BR."
                )
            self.done.append(dict(self._unit)[chosen[0]] if chosen else "")
            self._unit = []


@lru_cache(maxsize=256)
def _chosen(language: str, present: tuple[str, ...]) -> list[str]:
    return matching_languages(language, present)


class Segment(NamedTuple):
    """One sentence of an SGML test set."""

    line: int
    place: str
    """The names of its document and of itself, which its translations share."""
    text: str


def read_segments(lines: Iterable[str], name: str, language: str | None) -> Iterator[Segment]:
    """Yield the sentences. Of a file with a <src> and its <ref>, yield those in the language.

    Of a document's several translations, only the first is read.
    """
    document, refset, is_wanted, was_read = "", "", True, False
    translators: dict[str, tuple[str, str]] = {}
    opened: Segment | None = None
    for number, rest in enumerate(lines, 1):
        while rest.strip():
            if opened:
                text, *after = _SEG_END.split(rest, maxsplit=1)
                opened = opened._replace(text=f"{opened.text} {text}")
                if _SEG_START.search(text) or len(opened.text) > LINE_CHARACTERS:
                    raise _unclosed(name, opened)
                if not after:
                    break
                if is_wanted:
                    yield opened._replace(text=_ENTITY.sub(_character, opened.text).strip())
                opened, rest = None, after[0]
                continue
            if not (markup := _MARKUP.match(rest)):
                raise BalustradeError(f"{name}, line {number}: {rest[:40]!r} is in no <seg>")
            tag, rest = (markup["tag"] or "").lower(), rest[markup.end() :]
            if tag == "refset":
                refset = _attribute(markup[0], "refid")
            elif tag == "doc":
                # NIST's files repeat the whole document for each translator.
                document, was_read = _attribute(markup[0], "(?:doc)?id"), False
                translator = refset, _attribute(markup[0], "sysid")
                is_wanted = translators.setdefault(document, translator) == translator
            elif tag == "supplemental":
                is_wanted = False
            elif tag in ("src", "ref", "hyp") and (own := _attribute(markup[0], "lang")):
                if language is None:
                    raise missing_language_error(name, number)
                is_first = tag == "src" or (tag == "ref" and not was_read)
                is_wanted = is_first and bool(matching_languages(language, [own]))
                was_read = is_wanted or (was_read and tag != "src")
            elif tag in ("seg", "seg/"):
                opened = Segment(number, f"{document} {_attribute(markup[0], 'id')}".strip(), "")
                if markup[0].rstrip().endswith("/>"):
                    rest = f"</seg>{rest}"
    if opened:
        raise _unclosed(name, opened)


def _attribute(tag: str, name: str) -> str:
    found = re.search(rf"""\s{name}\s*=\s*["']?([^"'\s>]+)""", tag, re.IGNORECASE)
    return found[1] if found else ""


def _character(entity: re.Match[str]) -> str:
    known = entity[0][1] == "#" or entity[0][1:] in html.entities.html5
    return html.unescape(entity[0]) if known else entity[0]


def _unclosed(name: str, segment: Segment) -> BalustradeError:
    return BalustradeError(f"{name}, line {segment.line}: this <seg> has no </seg>")
