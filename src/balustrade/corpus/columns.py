"""One language's sentences, from TSV, CSV or JSON lines with a field for each language."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from balustrade.corpus.languages import closest, language_named, needs_language
from balustrade.corpus.records import (
    HEADER_LINES,
    cells_of,
    has_all_quoted,
    is_text,
    json_records,
    table_rows,
)
from balustrade.errors import BalustradeError
from balustrade.text import peek

log = logging.getLogger(__name__)

_ROLES = {"source", "target", "src", "tgt", "trg", "reference", "ref", "translation"}
_TEXT = {"text", "sentence"}
_RECORDS_WITH_ALL_KEYS = 1000


def read_column(
    lines: Iterable[str], name: str, delimiter: str, languages: Sequence[str], language: str | None
) -> Iterator[str]:
    """Yield a language's column. Without a header, the columns are in the order of `languages`."""
    start, lines = peek(lines)
    first = header_line(start, delimiter) or start[0]
    titles = cells_of(first, delimiter)
    column = _named_column(titles, languages, language, name)
    has_header = column is not None
    all_quoted = has_all_quoted([first] if has_header else start)
    rows = table_rows(lines, name, delimiter, first, all_quoted)
    number, top = next(rows)
    if column is None:
        column = _column_by_order(titles, languages, language, f"{name}, line {number}")
    for _, cells in chain([(number, top)], rows):
        if not (has_header and cells == top):  # files that were joined repeat their header
            yield cells[column].replace("\n", " ").strip() if cells else ""


def read_key(
    lines: Iterable[str], name: str, languages: Sequence[str], language: str | None
) -> Iterator[str]:
    """Yield a language's value in each line of JSON. It is empty where a line has none."""
    records = ((number, _flat(record)) for number, record in json_records(lines, name))
    start = list(islice(records, _RECORDS_WITH_ALL_KEYS))
    keys = list(dict.fromkeys(key for _, record in start for key in record))
    column = _named_column(keys, languages, language, name)
    if column is None:
        raise BalustradeError(
            f"{name}, line {start[0][0]}: is JSON with the keys {', '.join(keys)[:300]}. Name each "
            "sentence's key by its language's code, or `text` if there is one language."
        )
    for number, record in chain(start, records):
        value = record.get(keys[column])
        if value is not None and not is_text(value):
            raise BalustradeError(f"{name}, line {number}: its {keys[column]!r} is no text")
        yield " ".join((value or "").split())


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """Hugging Face's datasets have their languages under `translation`."""
    inner = record.get("translation")
    return inner if isinstance(inner, dict) else record


def header_line(start: Sequence[str], delimiter: str) -> str | None:
    """Return the line that has the columns' titles, if they are titles that we know."""
    for line in start[:HEADER_LINES]:
        titles = [title.lower() for title in cells_of(line, delimiter) if title]
        if len({*titles}) > 1 and all(len(title.split()) <= 2 for title in titles):
            named = {*titles}
            if named & _TEXT or len(named & _ROLES) > 1 or len(_languages_among(titles)) > 1:
                return line
    return None


def _languages_among(titles: Iterable[str]) -> set[str]:
    """Any three letters may be a code, so only a language with a code of two counts."""
    from langcodes import tag_is_valid  # slow to import

    codes = {title: language_named(title) or "" for title in titles if len(title.split()) <= 2}
    return {title for title, code in codes.items() if len(code) == 2 and tag_is_valid(code)}


def _named_column(
    titles: Sequence[str], languages: Sequence[str], language: str | None, name: str
) -> int | None:
    """Return the place of the title that stands for the language. None if they are no titles."""
    lower = [title.lower() for title in titles]
    texts = [title for title in lower if title in _TEXT]
    roles = [title for title in lower if title in _ROLES]
    # Beside `text`, `id` is no Indonesian.
    if len(texts) == 1 >= len(languages) and not (roles or _languages_among({*lower} - {"id"})):
        return lower.index(texts[0])
    if language is None:
        if len(found := _languages_among(titles)) > 1:
            raise needs_language(name, 1)
        return 0 if found and len(titles) == 1 else None
    short = [title for title in titles if len(title.split()) <= 2]
    if all(closest(each, short) for each in languages):
        if len(columns := closest(language, short)) > 1:
            raise BalustradeError(
                f"{name}, line 1: {' and '.join(columns)} could each be {language}"
            )
        return titles.index(columns[0])
    if len(roles) == len(languages) > 1 and len(short) == len(titles):
        return lower.index(roles[languages.index(language)])
    if texts or len(roles) > 1 or len(_languages_among(titles)) > 1:
        raise BalustradeError(
            f"{name}, line 1: the header has {', '.join(titles)[:300]}, and not "
            f"{', '.join(languages)}. Name each column or key by its language's code."
        )
    return None


def _column_by_order(
    cells: Sequence[str], languages: Sequence[str], language: str | None, where: str
) -> int:
    """Return the language's place in a table that has no header, and starts with these cells."""
    filled = max((place for place, cell in enumerate(cells, 1) if cell), default=0)
    if language is None:
        if filled > 1:
            raise BalustradeError(
                f"{where}: has columns. Give a file with the sentences alone, or add a first line "
                "that names their column `text`."
            )
        return 0
    listed = ", ".join(languages)
    if not filled <= len(languages) <= len(cells):
        raise BalustradeError(
            f"{where}: has {len(cells)} columns, and is given for {listed}. Add a first line that "
            "names each column's language by its code, or give each language a file of its own."
        )
    if all(cell.isalpha() for cell in cells) and language == languages[0]:
        log.warning(
            "%s: is read as sentences in %s. If it is a header, write it with those codes.",
            where,
            listed,
        )
    return languages.index(language)
