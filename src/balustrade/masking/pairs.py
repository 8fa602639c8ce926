"""Reads minimal pairs: JSON lines, or CSV or TSV with a header; a file, or a folder of them."""

import logging
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path

from balustrade.corpus.records import (
    DELIMITERS,
    HEADER_LINES,
    cells_of,
    has_all_quoted,
    is_text,
    json_records,
    table_rows,
)
from balustrade.errors import BalustradeError
from balustrade.files import StrPath
from balustrade.masking.material import Item, Material, clean
from balustrade.masking.pair_files import find_pairs
from balustrade.text import peek, read_lines

log = logging.getLogger(__name__)

# BLiMP's keys.
GOOD, BAD = "sentence_good", "sentence_bad"
# Without one of these keys, a pair's paradigm is its file.
_PARADIGM_KEYS = "UID", "PID", "paradigm"
_NAMES_SHOWN = 10
# One or two words, which no sentence's punctuation ends.
_COLUMN_NAME = re.compile(r"\S*[^\s.?!]|\S+ \S*[^\s.?!]")
_FORMAT = "Give a pair a line: as JSON objects, or as CSV or TSV with a header."

# A line's number, and its values by their keys.
Record = tuple[int, Mapping[str, object]]


def read_pairs(
    path: StrPath, limit: int | None, encoding: str, good: str = GOOD, bad: str = BAD
) -> Material:
    """Return minimal pairs, taken from each paradigm in turn. `good` and `bad` are their keys."""
    if good == bad:
        raise BalustradeError(f"`good` and `bad` are both {good!r}; name two keys or columns")
    files, others = find_pairs(path)
    if others:
        more = f" and {len(others) - _NAMES_SHOWN} more" if len(others) > _NAMES_SHOWN else ""
        log.warning("%s: passed over %s%s", path, ", ".join(others[:_NAMES_SHOWN]), more)
    paradigms: dict[object, list[tuple[str, Item]]] = {}
    for name, file in files.items():
        for number, record in _records(file, encoding, good):
            pair = tuple(_sentence(record, key, f"{file}, line {number}") for key in (good, bad))
            named = filter(None, (_key(record, key) for key in _PARADIGM_KEYS))
            paradigm = next((str(record[key]) for key in named), name)
            paradigms.setdefault((file, paradigm), []).append((paradigm, pair))
    in_turn = filter(None, chain.from_iterable(zip_longest(*paradigms.values())))
    taken = list(islice(in_turn, limit))
    return Material(
        "pairs", str(path), [pair for _, pair in taken], paradigms=[name for name, _ in taken]
    )


def _sentence(record: Mapping[str, object], key: str, where: str) -> str:
    if (found := _key(record, key)) is None:
        raise BalustradeError(
            f"{where}: is no minimal pair, since it has no {key!r}. Name two of its keys or "
            f"columns in `good` and `bad` (--good, --bad): {', '.join(map(repr, record))[:300]}. "
            + _FORMAT
        )
    if not is_text(record[found]):
        raise BalustradeError(f"{where}: is no minimal pair, since its {key!r} is no text")
    return clean(str(record[found]))


def _key(keys: Collection[str], wanted: str) -> str | None:
    """Return the key that is `wanted`, or else the first that differs from it only in case."""
    if wanted in keys:
        return wanted
    return next((key for key in keys if key.casefold() == wanted.casefold()), None)


def _records(path: Path, encoding: str, good: str) -> Iterator[Record]:
    start, lines = peek(read_lines(path, encoding))
    if start and start[0].lstrip().startswith(("{", "[")):
        yield from json_records(lines, path)
    elif start:
        header, delimiter = _header(start[:HEADER_LINES], good, path)
        rows = table_rows(lines, path, delimiter, header, has_all_quoted([header]))
        _, titles = next(rows)
        keys = [title.strip() for title in titles]
        for number, cells in rows:
            if cells and cells != titles:  # files that were joined repeat their header
                yield number, dict(zip(keys, cells, strict=True))


def _header(start: Sequence[str], good: str, path: Path) -> tuple[str, str]:
    """Return the line that names the columns, and their delimiter."""
    readings = {(line, mark): cells_of(line, mark) for line in start for mark in DELIMITERS}
    tables = {each: cells for each, cells in readings.items() if len([*filter(None, cells)]) > 1}
    for reading, cells in tables.items():
        if _key(cells, good):
            return reading
    # The error will list this header's names.
    for reading, cells in tables.items():
        if all(_COLUMN_NAME.fullmatch(cell) for cell in cells if cell):
            return reading
    raise BalustradeError(f"{path}, line 1: has no columns with a header. {_FORMAT}")
