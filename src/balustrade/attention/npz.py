"""Attention in the format of the paper's authors: an .npz archive and a file of subwords."""

import lzma
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from numpy.lib import format as npy
from numpy.typing import NDArray

from balustrade.attention.arrays import check_layout, convert, split_subwords
from balustrade.attention.dump import write_dump
from balustrade.errors import BalustradeError, cause
from balustrade.files import StrPath, refuse_to_overwrite
from balustrade.text import read_lines

_UNREADABLE = (
    *(OSError, ValueError, EOFError, RuntimeError, SyntaxError, TypeError),
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, tokenize.TokenError),
)


def import_attention(
    archive: StrPath,
    tokens: StrPath,
    output: StrPath,
    *,
    encoding: str = "utf-8",
    hardened: bool = False,
) -> int:
    """Convert the authors' format to a dump, and return the number of sentences.

    `archive` holds `arr_0`, `arr_1`, ..., and `tokens` a sentence a line, each as for
    `import_arrays`. A `hardened` dump keeps only each row's maximum.
    """
    refuse_to_overwrite(output, archive, tokens)
    lines = [split_subwords(line) for line in read_lines(tokens, encoding)]
    while lines and not lines[-1]:
        lines.pop()
    if [] in lines:
        raise BalustradeError(f"{tokens}, line {lines.index([]) + 1}: has no subwords")
    try:
        members = zipfile.ZipFile(archive)
    except _UNREADABLE as error:
        raise BalustradeError(f"{archive}: cannot be read as .npz: {cause(error)}") from None

    def arrays() -> Iterator[tuple[str, list[str], NDArray[Any]]]:
        for index, subwords in enumerate(lines):
            where = f"{archive}, arr_{index} ({tokens}, line {index + 1})"
            yield where, subwords, _load(members, f"arr_{index}.npy", subwords, where)

    with members:
        if (count := len(members.namelist())) != len(lines):
            raise BalustradeError(
                f"{archive} has {count} arrays, but {tokens} has {len(lines)} sentences"
            )
        source = {"kind": "npz", "archive": Path(archive).name, "tokens": Path(tokens).name}
        return write_dump(output, convert(arrays()), source, hardened)


def _load(members: zipfile.ZipFile, name: str, subwords: list[str], where: str) -> NDArray[Any]:
    """The header comes first, so that a small archive cannot ask for a vast array."""
    try:
        with members.open(name) as file:
            old = npy.read_magic(file) == (1, 0)
            shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(
                file
            )
            check_layout(shape, dtype, subwords, where)
            file.seek(0)
            return npy.read_array(file, allow_pickle=False)
    except KeyError:
        raise BalustradeError(f"{where}: is missing; name the arrays arr_0, arr_1, ...") from None
    except _UNREADABLE as error:
        raise BalustradeError(f"{where}: is damaged ({error})") from None
