"""Splits TSV, CSV and JSON lines into records. What their fields mean is the caller's business."""

import csv
import json
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from balustrade.errors import BalustradeError

DELIMITERS = "\t,;"
HEADER_LINES = 5
"""A header is among the first so many lines: a title or Excel's `sep=;` may stand above it."""
_LINES_OF_A_ROW = 20
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_SURROGATE = re.compile("[\ud800-\udfff]")

# A line's number, and its cells.
Row = tuple[int, list[str]]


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
    """In most TSV files a quotation mark is just a character, and may well stay open.

    So quotes hold a tab or a line break only where the lines would otherwise not fit the table.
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
