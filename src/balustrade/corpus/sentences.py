"""Reads one language's sentences from a user's file, whose format is told from its first lines."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath

from balustrade.corpus.languages import missing_language_error
from balustrade.corpus.records import DELIMITERS, cells_of, header_line, read_column, read_key
from balustrade.corpus.xml_formats import read_segments, read_tmx
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath
from balustrade.support.text import peek, read_lines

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
# With fewer lines, a tab in each may be an accident.
_ROWS_OF_A_TABLE = 3
_DOCUMENT = re.compile(r"\s*<(\?xml|!DOCTYPE|html)\b", re.IGNORECASE)
_OPENING = re.compile(
    r"\s*<(\?xml|!DOCTYPE|!--|(tmx|(src|ref|tst)set|mteval|dataset|doc|seg|html)[\s>])", re.I
)
_JSON = re.compile(r'\s*\{\s*"[^"]*"\s*:')
# All that Moses's tokeniser writes. `html.unescape` would also spoil `law&regulation`.
_MOSES_ESCAPES = {
    "&amp;": "&",
    "&apos;": "'",
    "&quot;": '"',
    "&lt;": "<",
    "&gt;": ">",
    "&#91;": "[",
    "&#93;": "]",
    "&#124;": "|",
}
_MOSES_ESCAPE = re.compile("|".join(_MOSES_ESCAPES))


def read_sentences(
    path: StrPath, language: str | None, encoding: str = "utf-8", sharing: Sequence[str] = ()
) -> Iterator[str]:
    """Yield a file's sentences in a language.

    `sharing` lists the languages for which this same file was given, in the order of its columns.
    """
    name = str(path)
    start, lines = peek(read_lines(path, encoding))
    format_ = _format(start, name)
    languages = sharing or ([language] if language else [])
    if len(sharing) > 1 and format_ == "plain" and start and "\t" in start[0]:
        format_ = "\t"
    has_one_language = format_ == "plain" or (
        format_ == "sgml" and not any(re.search(r"<src\s+lang", line) for line in start)
    )
    if len(sharing) > 1 and has_one_language:
        raise BalustradeError(
            f"{name}, line 1: has no columns, and the same file is given for "
            f"{' and '.join(sharing)}. Give each language its own file, or one that has them all: "
            "TSV or CSV with a header, JSON lines, or TMX."
        )
    if format_ == "sgml":
        yield from (segment.text for segment in read_segments(lines, name, language))
    elif format_ == "tmx":
        if language is None:
            raise missing_language_error(name, 1)
        yield from read_tmx(lines, name, language)
    elif format_ == "json":
        yield from map(_unescaped, read_key(lines, name, languages, language))
    elif format_ == "plain":
        yield from map(_unescaped, _read_plain(start, lines, name))
    else:
        yield from map(_unescaped, read_column(lines, name, format_, languages, language))


def check_same_order(files: Mapping[str, StrPath], encoding: str) -> None:
    """Refuse SGML files whose documents or sentences come in different orders."""
    sides = {}
    for language, path in files.items():
        start, lines = peek(read_lines(path, encoding))
        if _format(start, str(path)) == "sgml":
            sides[language] = read_segments(lines, str(path), language)
    for first, *others in zip(*sides.values(), strict=False):
        for language, other in zip([*sides][1:], others, strict=True):
            if other.place != first.place:
                raise BalustradeError(
                    f"{files[language]}, line {other.line}: has the sentence {other.place!r} where "
                    f"{files[next(iter(sides))]}, line {first.line}, has {first.place!r}"
                )


def _unescaped(line: str) -> str:
    return _MOSES_ESCAPE.sub(lambda escape: _MOSES_ESCAPES[escape[0]], line)


def _format(start: Sequence[str], name: str) -> str:
    """Return `tmx`, `sgml`, `json`, `plain` or a table's delimiter, given a text's first lines."""
    if not start:
        return "plain"
    if _OPENING.match(f"{start[0]} "):
        if any(re.search(r"<tmx\b", line) for line in start):
            return "tmx"
        if any(re.search(r"<seg\b[^<>]*>", line, re.IGNORECASE) for line in start):
            return "sgml"
        if _DOCUMENT.match(start[0]):
            raise BalustradeError(
                f"{name}, line 1: is XML, but neither TMX nor WMT's SGML. "
                "Save its text with a sentence a line."
            )
    if _JSON.match(start[0]) or 2 * sum(bool(_JSON.match(line)) for line in start) > len(start):
        return "json"
    suffixes = PurePath(name.lower()).suffixes
    for delimiter in DELIMITERS:
        if _is_table(start, delimiter, (".tsv" if delimiter == "\t" else ".csv") in suffixes):
            return delimiter
    is_one_column = ".csv" in suffixes and all(len(cells_of(line, ",")) == 1 for line in start)
    return "," if is_one_column else "plain"


def _is_table(start: Sequence[str], delimiter: str, is_named: bool) -> bool:
    """Whether the lines have columns. `is_named` says that the file's suffix suggests so."""
    widths = Counter(len(cells_of(line.strip(), delimiter)) for line in start)
    usual, count = widths.most_common(1)[0]
    is_regular = usual > 1 and count > 0.9 * len(start) and (is_named or count >= _ROWS_OF_A_TABLE)
    header = header_line(start, delimiter)
    if delimiter == "\t":
        return bool(header) or is_regular or (is_named and usual > 1)
    # In prose, a comma is followed by a space, maybe after a closing quote, or it is in a number.
    unspaced = re.compile(rf"""{delimiter}(?!\d|["'”’]*(\s|$))|[^\d\s]{delimiter}\d""").search
    if header and (is_named or is_regular or unspaced(header)):
        return True
    return is_regular and sum(map(bool, map(unspaced, start))) > 0.9 * len(start)


def _read_plain(start: Sequence[str], lines: Iterable[str], name: str) -> Iterator[str]:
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
