"""The test sets of WMT, NIST and IWSLT: a sentence in each <seg>.

They are rarely well-formed XML. A sentence may hold a raw `&` or `<`, which a parser would lose.
"""

import html
import html.entities
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from balustrade.corpus.languages import closest, needs_language
from balustrade.errors import BalustradeError
from balustrade.limits import LINE_CHARACTERS

# Between the sentences: a tag, or an element such as <url>...</url> that is about the document.
_MARKUP = re.compile(
    r"\s*(?:<(?!(?:seg|p|doc|hl|h1)\b)(\w+)[^<>]*+>[^<]++</\1>|<(?P<tag>[^\s<>]+)[^<>]*>)\s*",
    re.IGNORECASE,
)
_END = re.compile(r"</seg\s*>", re.IGNORECASE)
_START = re.compile(r"<seg[\s>]", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")


class Segment(NamedTuple):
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
                text, *after = _END.split(rest, maxsplit=1)
                opened = opened._replace(text=f"{opened.text} {text}")
                if _START.search(text) or len(opened.text) > LINE_CHARACTERS:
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
                    raise needs_language(name, number)
                is_first = tag == "src" or (tag == "ref" and not was_read)
                is_wanted = is_first and bool(closest(language, [own]))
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
