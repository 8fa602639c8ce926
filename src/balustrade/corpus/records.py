"""Reads sentences from TSV, CSV and JSON lines."""

import csv
import json
import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from balustrade.corpus.languages import language_named, matching_languages, missing_language_error
from balustrade.support.errors import BalustradeError
from balustrade.support.text import peek

log = logging.getLogger(__name__)

DELIMITERS = "\t,;"
HEADER_LINES = 5
"""A header is among the first so many lines: a title or Excel's `sep=;` may stand above it."""
_LINES_OF_A_ROW = 20
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_SURROGATE = re.compile("[\ud800-\udfff]")
# Column titles that name no language.
_ROLES = {"source", "target", "src", "tgt", "trg", "reference", "ref", "translation"}
_TEXT = {"text", "sentence"}
# The keys of JSON lines are collected from the first so many.
_RECORDS_WITH_ALL_KEYS = 1000

# A line's number, and its cells.
Row = tuple[int, list[str]]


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
    """Return a record's sentences. Hugging Face's datasets have them under `translation`."""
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
    """Return the titles that name a language. Only languages with a two-letter code count."""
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
            raise missing_language_error(name, 1)
        return 0 if found and len(titles) == 1 else None
    short = [title for title in titles if len(title.split()) <= 2]
    if all(matching_languages(each, short) for each in languages):
        if len(columns := matching_languages(language, short)) > 1:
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


def json_records(lines: Iterable[str], name: object) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each line's number and object."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line.strip(), strict=False)  # a raw tab may be in a sentence
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise BalustradeError(
                f"{name}, line {number}: is no whole JSON object. JSON lines have one on each line."
            )
        yield number, record


def is_text(value: object) -> bool:
    """Whether a JSON value is a string that UTF-8 can hold."""
    return isinstance(value, str) and not _SURROGATE.search(value)


def cells_of(line: str, delimiter: str) -> list[str]:
    """Return one line's cells without their spaces and quotes, to tell what kind of line it is."""
    cells = line.split(delimiter)
    if delimiter != "\t" and '"' in line and len(line) < csv.field_size_limit():
        cells = next(_csv_reader([line], delimiter, strict=False))
    return [cell.strip().strip('"') for cell in cells]


def has_all_quoted(lines: Iterable[str]) -> bool:
    """Whether these lines of TSV come from a program that puts every cell in quotes."""
    return all(_QUOTED.fullmatch(cell) for line in lines for cell in line.split("\t") if cell)


def table_rows(
    lines: Iterable[str], name: object, delimiter: str, first: str, all_quoted: bool
) -> Iterator[Row]:
    """Yield the rows from the line `first` on. Each is as wide as that one, or else empty."""
    rest, top = iter(lines), 1
    while (line := next(rest)) != first:
        # In a title, a space follows a comma.
        if re.search(rf"[^\s{delimiter}] *{delimiter}[^\s{delimiter}]", line):
            raise BalustradeError(f"{name}, line {top}: comes before the header {first!r}")
        top += 1
    rest, width = chain([first], rest), len(cells_of(first, delimiter))
    if delimiter == "\t":
        rows = _tsv_rows(enumerate(rest, top), width, all_quoted)
    else:
        rows = _csv_rows(rest, name, delimiter, top)
    for number, cells in rows:
        if not _fits(cells, width):
            raise BalustradeError(
                f"{name}, line {number}: has {len(cells)} columns, and line {top} has {width}. "
                f"A cell with {delimiter!r} or a line break in it must be in double quotes."
            )
        yield number, cells[:width] if "".join(cells).strip() else []


def _fits(cells: Sequence[str], width: int) -> bool:
    return not "".join(cells[width:] if len(cells) >= width else cells).strip()


def _csv_reader(lines: Iterable[str], delimiter: str, strict: bool = True) -> Any:
    ended = (line.replace("\r", " ").rstrip(" ") + "\n" for line in lines)
    return csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _csv_rows(lines: Iterable[str], name: object, delimiter: str, top: int) -> Iterator[Row]:
    reader, number = _csv_reader(lines, delimiter), top
    try:
        for cells in reader:
            yield number, cells
            number = top + reader.line_num
    except csv.Error as error:
        raise BalustradeError(
            f"{name}, line {number}: its quotes are not those of CSV ({error})"
        ) from None


def _tsv_rows(lines: Iterator[tuple[int, str]], width: int, all_quoted: bool) -> Iterator[Row]:
    """Yield the rows of a TSV file, where a quotation mark is usually just a character.

    Quotes hold a tab or a line break only where the lines would otherwise not fit the table.
    """
    ahead = deque(islice(lines, _LINES_OF_A_ROW))
    while ahead:
        number, line = ahead[0]
        cells, taken = line.split("\t"), 1
        if '"' in line:
            cells = [_unquoted(cell, all_quoted) for cell in cells]
            cells, taken = _quoted_row([text for _, text in ahead], width) or (cells, 1)
        yield number, cells
        for _ in range(taken):
            ahead.popleft()
        ahead.extend(islice(lines, taken))


def _quoted_row(lines: Sequence[str], width: int) -> tuple[list[str], int] | None:
    """Return the first row as `csv` reads it, and its count of lines, if that fits it better."""
    reader = _csv_reader(lines, "\t")
    try:
        cells = next(reader)
    except csv.Error:
        return None
    bare = [line.split("\t") for line in lines[: reader.line_num]]
    is_better = len(cells) == width != len(bare[0]) or not all(_fits(row, width) for row in bare)
    return (cells, reader.line_num) if _fits(cells, width) and is_better else None


def _unquoted(cell: str, all_quoted: bool) -> str:
    """Undo a spreadsheet's quoting. A sentence that is simply in quotes keeps them."""
    quoted = _QUOTED.fullmatch(cell)
    if quoted and (all_quoted or '""' in quoted[1]):
        return quoted[1].replace('""', '"')
    return cell
