"""Finds a treebank's files and tells their format from their content."""

import glob
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from balustrade.errors import BalustradeError
from balustrade.files import StrPath, read_lines
from balustrade.syntax.brackets import read_brackets
from balustrade.syntax.conll import read_conll
from balustrade.syntax.reference import Reference, read_json_lines


@dataclass(frozen=True)
class _Format:
    first_line: str
    read: Callable[[Iterable[str], str], Iterator[Reference]]
    projected: bool = False


_FORMATS = [
    _Format(r"\s*\(", read_brackets),
    _Format(r"[\d.-]+\s", read_conll, projected=True),
    _Format(r"\s*\{", read_json_lines),
]
_BLANK_OR_COMMENT = re.compile(r"\s*($|#|%%|\*x\*)")
_NOT_TREES = re.compile(r"\.|(readme|licen[cs]e)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Treebank:
    references: list[Reference]
    kind: str
    """`projected` if spans come from dependency trees, else `annotated`."""


def read_treebank(*paths: StrPath, encoding: str = "utf-8") -> Treebank:
    """Read files, folders or globs. Failed parses keep their places, without words."""
    references: list[Reference] = []
    projected = False
    for file in (file for path in paths for file in treebank_files(path)):
        lines = list(read_lines(file, encoding))
        content = (
            (n, line) for n, line in enumerate(lines, 1) if not _BLANK_OR_COMMENT.match(line)
        )
        number, line = next(content, (0, ""))
        if not number:
            continue
        format_ = next((each for each in _FORMATS if re.match(each.first_line, line)), None)
        if format_ is None:
            raise BalustradeError(
                f"{file}, line {number}: {line[:40]!r} starts no bracketed tree, "
                "CoNLL sentence or JSON line"
            )
        references += format_.read(lines, str(file))
        projected |= format_.projected
    if not references:
        raise BalustradeError(f"{paths[0]}: holds no trees")
    return Treebank(references, "projected" if projected else "annotated")


def treebank_files(path: StrPath) -> list[Path]:
    """The files that `path` stands for, by name. A folder's README and licence are left out."""
    given = Path(path).expanduser()
    if given.is_dir():
        found = [
            file
            for file in given.rglob("*")
            if file.is_file() and not any(map(_NOT_TREES.match, file.relative_to(given).parts))
        ]
    elif given.exists():
        found = [given]
    else:
        matches = glob.glob(str(given), recursive=True)  # noqa: PTH207 (the pattern may be absolute)
        found = [file for file in map(Path, matches) if file.is_file()]
    if not found:
        raise BalustradeError(f"{path}: no such file, and no files in or matching it")
    return sorted(found)
