"""Finds the files of minimal pairs that a path stands for."""

import glob
import re
from pathlib import Path

from balustrade.errors import BalustradeError
from balustrade.files import StrPath
from balustrade.text import STANDARD_INPUT

_PAIR_FILE = re.compile(r"(?P<name>.*)\.(?P<kind>jsonl|csv|tsv)(\.(gz|xz|bz2|zst))?", re.IGNORECASE)


def pair_files(path: StrPath) -> list[Path]:
    """Return the file itself, or the files of pairs in a folder and the folders below it."""
    return [*find_pairs(path)[0].values()]


def find_pairs(path: StrPath) -> tuple[dict[str, Path], list[str]]:
    """Return the files of pairs, by their names without suffixes, and the names of other files."""
    given = Path(path).expanduser()
    if not given.exists() and path != STANDARD_INPUT:
        raise BalustradeError(f"{path}: no such file or folder")
    if not given.is_dir():
        return {given.name.partition(".")[0]: given}, []
    # Unlike Path.rglob, this follows links and leaves hidden files out.
    inside = glob.glob("**", root_dir=given, recursive=True)  # noqa: PTH207
    names = sorted(name for name in inside if (given / name).is_file())
    matches = [match for name in names if (match := _PAIR_FILE.fullmatch(name))]
    # Beside JSON lines, a table holds results or the same pairs again.
    matches = [match for match in matches if match["kind"].lower() == "jsonl"] or matches
    if not matches:
        raise BalustradeError(f"{path}: has no .jsonl, .csv or .tsv file of minimal pairs")
    files: dict[str, Path] = {}
    for match in matches:
        files.setdefault(match["name"], given / match[0])  # a.jsonl.gz is a.jsonl again
    taken = {*files.values()}
    return files, [name for name in names if given / name not in taken]
