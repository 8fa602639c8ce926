"""Passes typed records from one job of the workflow to the next, as JSON lines.

It imports no method, so that an edit to one does not rerun every job that writes a record.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from balustrade.support.files import StrPath, write_lines

Record = TypeVar("Record")


def write_records(path: StrPath, kind: type[Record], records: Iterable[Record]) -> None:
    """Write one record a line."""
    adapter = TypeAdapter(kind)
    write_lines(path, (adapter.dump_json(record).decode() for record in records))


def read_records(kind: type[Record], *paths: StrPath) -> list[Record]:
    """Return the records of all the files, in order."""
    adapter = TypeAdapter(kind)
    lines = (line for path in paths for line in Path(path).read_bytes().splitlines())
    return [adapter.validate_json(line) for line in lines]
