"""Parallel text in one file, with a tab between the languages."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from balustrade.corpus.languages import closest, language_named
from balustrade.errors import BalustradeError
from balustrade.text import peek

log = logging.getLogger(__name__)

_TITLE_ROWS = 5
_ROLES = {"source", "target", "src", "tgt", "trg", "reference", "ref", "translation"}
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


def read_column(
    lines: Iterable[str], name: str, language: str, languages: Sequence[str]
) -> Iterator[str]:
    """Yield a language's column. Without a header, the columns are in the order of `languages`."""
    start, lines = peek(lines)
    # A header may stand under a title.
    first = next((line for line in start[:_TITLE_ROWS] if is_header(line)), start[0])
    numbered = enumerate(lines, 1)
    number = next(number for number, line in numbered if _is_start(line, first, name, number))
    titles = _titles(first)
    where = f"{name}, line {number}"
    has_header = True
    if _names_all(titles, languages):
        columns = closest(language, titles)
        if len(columns) > 1:
            raise BalustradeError(f"{where}: {' and '.join(columns)} could each be {language}")
        column = titles.index(columns[0])
    else:
        has_header = {title.lower() for title in titles} <= _ROLES
        _check_order(titles, languages, where)
        column = languages.index(language)
        if not has_header and all(title.isalpha() for title in titles) and column == 0:
            log.warning(
                "%s: is read as sentences in %s. If it is a header, write it with those codes.",
                where,
                ", ".join(languages),
            )
    # Some programs put every cell in quotes.
    shown = [first] if has_header else start
    all_quoted = all(_QUOTED.fullmatch(cell) for line in shown for cell in line.split("\t") if cell)
    for at, line in numbered if has_header else chain([(number, first)], numbered):
        cells = line.split("\t")
        if not line.strip():
            yield ""
        elif len(cells) < len(titles) or any(cell.strip() for cell in cells[len(titles) :]):
            raise BalustradeError(
                f"{name}, line {at}: has {len(cells)} columns, and line {number} has "
                f"{len(titles)}. A sentence may hold neither a tab nor a line break."
            )
        elif line != first or not has_header:  # files that were joined repeat their header
            yield unquoted(cells[column], all_quoted)


def _titles(line: str) -> list[str]:
    return [cell.strip().strip('"') for cell in line.split("\t")]


def _is_start(line: str, first: str, name: str, number: int) -> bool:
    """Whether this is the table's first line. Only titles may come before that."""
    if line != first and len([*filter(None, _titles(line))]) > 1:
        raise BalustradeError(f"{name}, line {number}: comes before the header {first!r}")
    return line == first


def is_header(line: str) -> bool:
    """Whether a line is the titles of columns, of which two or more name languages."""
    titles = _titles(line)
    short = len(titles) > 1 and all(len(title.split()) <= 1 for title in titles)
    return short and len(set(filter(_is_surely_language, titles))) > 1


def _is_surely_language(title: str) -> bool:
    """Any three letters may be a code, so only a language with a code of two counts."""
    from langcodes import tag_is_valid  # slow to import

    code = language_named(title) or ""
    return len(code) == 2 and tag_is_valid(code)


def _names_all(titles: Sequence[str], languages: Sequence[str]) -> bool:
    short = [title for title in titles if len(title.split()) <= 2]
    return all(closest(language, short) for language in languages)


def _check_order(titles: Sequence[str], languages: Sequence[str], where: str) -> None:
    """Refuse a file whose columns cannot be taken for the languages, in their order."""
    listed = ", ".join(languages)
    if is_header("\t".join(titles)):
        raise BalustradeError(f"{where}: the header has {', '.join(titles)}, and not {listed}")
    filled = len("\t".join(titles).rstrip("\t").split("\t"))
    if not filled <= len(languages) <= len(titles):
        raise BalustradeError(
            f"{where}: has {len(titles)} columns, and is given for {listed}. Add a first line that "
            "names each column's language by its code, or give each language a file of its own."
        )


def unquoted(cell: str, all_quoted: bool) -> str:
    """Undo a spreadsheet's quoting. A sentence that is simply in quotes keeps them."""
    quoted = _QUOTED.fullmatch(cell)
    if quoted and (all_quoted or '""' in quoted[1]):
        return quoted[1].replace('""', '"')
    return cell
