"""Plain text is what is left when no other format fits. This checks that it is text."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence

from balustrade.errors import BalustradeError

log = logging.getLogger(__name__)

# `<unk>` stands for a word, and `<loud applause>` has no attributes.
_ATTRIBUTES = r"""(?:\s++[\w:-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]++))*+\s*+"""
_TAG = rf"</?(?!unk>)[a-z][\w:-]*+{_ATTRIBUTES}/?>"
_ELEMENT = rf"<(?P<name>[a-z][\w:-]*+){_ATTRIBUTES}>.*</(?P=name)>"
_OBJECT = r"""\{\s*+(?:"[^"]++"|'[^']++')\s*+:"""
_NO_SENTENCE = re.compile(
    rf"\s*+(?:(?:{_TAG}\s*+)++|{_ELEMENT}|<!--.*-->|<\?.*\?>|{_OBJECT}.*\}},?)\s*+", re.IGNORECASE
)
# What a file is, if many of its lines have the pattern.
_RECORDS = {
    "JSON, but not an object a line": (
        r"""^\s*+(?:[\[\]{}],?\s*+$|\[\s*+\{|\[\s*+["'].*["']\s*+\],?\s*+$|"[\w-]++": .*,$)"""
    ),
    "a table with `|` between its columns": r" \|\|\| |^\|.*\|.*\|\s*+$",
    "a table or a treebank, with tabs between its columns": r"\S\t++[^\t]++\t++\S",
    "bracketed trees": r"^[\s(]*\([A-Z][^\s()]*+ ?\([A-Z]|^\s++\([A-Z][^\s()]*+ [^\s()]++\)++$",
    "subtitles with their times": r"^[\d:.,]++ --> [\d:.,]++",
    "a gettext catalogue": r'^msg(?:id|str) "',
}
# A subtitle takes up to four lines, and one has its times.
_SHARE_OF_RECORDS = 0.2


def read_plain(start: Sequence[str], lines: Iterable[str], name: str) -> Iterator[str]:
    """Yield the lines. One that is markup or a record becomes blank, so that sides stay aligned."""
    lines = iter(lines)
    if found := _other_format(start):
        number = next(number for number, line in enumerate(lines, 1) if line == found[1])
        raise BalustradeError(
            f"{name}, line {number}: looks like {found[0]}: {found[1][:60]!r}. Save its text with "
            "a sentence a line."
        )
    count, example = 0, ""
    for number, line in enumerate(lines, 1):
        if _NO_SENTENCE.fullmatch(line):
            count, example = count + 1, example or f"line {number}, {line[:60]!r}"
            yield ""
        else:
            yield line
    if count:
        log.warning("%s: passed over %d lines of markup, such as %s", name, count, example)


def _other_format(start: Sequence[str]) -> tuple[str, str] | None:
    """Return what a text with these first lines is, if not sentences, and a line that shows it."""
    if start and all(map(_NO_SENTENCE.fullmatch, start)):
        return "markup or records, as do the lines after it", start[0]
    for kind, pattern in _RECORDS.items():
        shown = list(filter(re.compile(pattern).search, start))
        if shown and len(shown) >= max(min(2, len(start)), _SHARE_OF_RECORDS * len(start)):
            return kind, shown[0]
    return None
