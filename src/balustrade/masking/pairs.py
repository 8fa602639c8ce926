"""Reads minimal pairs: JSON lines, or CSV or TSV with a header; a file, or a folder of them."""

import csv
import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice, zip_longest
from pathlib import Path

from balustrade.corpus.tsv import unquoted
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
        for number, record in _records(file, encoding):
            pair = tuple(_sentence(record, key, f"{file}, line {number}") for key in (good, bad))
            paradigm = next((str(record[key]) for key in _PARADIGM_KEYS if key in record), name)
            paradigms.setdefault((file, paradigm), []).append((paradigm, pair))
    in_turn = filter(None, chain.from_iterable(zip_longest(*paradigms.values())))
    taken = list(islice(in_turn, limit))
    return Material(
        "pairs", str(path), [pair for _, pair in taken], paradigms=[name for name, _ in taken]
    )


def _sentence(record: Mapping[str, object], key: str, where: str) -> str:
    if key not in record:
        raise BalustradeError(
            f"{where}: is no minimal pair, since it has no {key!r}. Name two of its keys or "
            f"columns in `good` and `bad` (--good, --bad): {', '.join(map(repr, record))[:300]}. "
            + _FORMAT
        )
    if not isinstance(sentence := record[key], str) or re.search("[\ud800-\udfff]", sentence):
        raise BalustradeError(f"{where}: is no minimal pair, since its {key!r} is no text")
    return clean(sentence)


def _records(path: Path, encoding: str) -> Iterator[Record]:
    start, lines = peek(read_lines(path, encoding))
    if not start:
        return iter(())
    if start[0].lstrip().startswith(("{", "[")):
        return _json_records(lines, path)
    return _table_records(lines, path, header=start[0])


def _json_records(lines: Iterable[str], path: Path) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line.strip(), strict=False)  # a raw tab may be in a sentence
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise BalustradeError(f"{path}, line {number}: is no whole JSON object. {_FORMAT}")
        yield number, record


def _table_records(lines: Iterable[str], path: Path, header: str) -> Iterator[Record]:
    delimiter = max(",\t;", key=header.count)
    # In most TSV files a quotation mark is just a character.
    bare = delimiter == "\t" and '"' not in header
    rows = csv.reader(
        (line.replace("\r", " ").rstrip(" ") + "\n" for line in lines),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if bare else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    try:
        filled = (row for row in rows if "".join(row).strip())
        keys = [key.strip() for key in next(filled, [])]
        for row in filled:
            if len(row) < len(keys) or "".join(row[len(keys) :]).strip():
                raise csv.Error(f"has {len(row)} columns, and the first line has {len(keys)}")
            cells = [unquoted(cell, all_quoted=False) for cell in row] if bare else row
            yield rows.line_num, dict(zip(keys, cells, strict=False))
    except csv.Error as error:
        raise BalustradeError(f"{path}, line {rows.line_num}: {error}. {_FORMAT}") from None
