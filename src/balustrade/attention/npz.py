"""Attention in the format of the paper's authors: an .npz archive and a file of subwords."""

import lzma
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from numpy.lib import format as npy
from numpy.typing import NDArray

from balustrade.attention.arrays import Named, checked_shape, convert
from balustrade.attention.conventions import split_lines
from balustrade.attention.source import Attention, Sentence
from balustrade.errors import BalustradeError, cause
from balustrade.files import StrPath
from balustrade.text import read_lines

_UNREADABLE = (
    *(OSError, ValueError, EOFError, RuntimeError, SyntaxError, TypeError),
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, tokenize.TokenError),
)


def read_npz(
    archive: StrPath, tokens: StrPath, encoding: str, subwords: str = "auto", values: str = "auto"
) -> Iterator[tuple[Sentence, Attention]]:
    """Yield each sentence with its probabilities."""
    text = list(read_lines(tokens, encoding))
    try:
        lines = split_lines(text, subwords)
    except BalustradeError as error:
        raise BalustradeError(f"{tokens}, from line 1 on: {error}") from None
    while lines and not lines[-1]:
        lines.pop()
    if [] in lines:
        raise BalustradeError(f"{tokens}, line {lines.index([]) + 1}: has no subwords")
    try:
        members = zipfile.ZipFile(archive)
    except _UNREADABLE as error:
        raise BalustradeError(f"{archive}: cannot be read as .npz: {cause(error)}") from None

    def arrays() -> Iterator[Named]:
        for index in range(len(lines)):
            where = f"{archive}, arr_{index} ({tokens}, line {index + 1})"
            yield where, _load(members, f"arr_{index}.npy", where)

    with members:
        if (count := len(members.namelist())) != len(lines):
            raise BalustradeError(
                f"{archive} has {count} arrays, but {tokens} has {len(lines)} sentences"
            )
        yield from convert(arrays(), lines, subwords, values)


def _load(members: zipfile.ZipFile, name: str, where: str) -> NDArray[Any]:
    """Load one array. Its header is checked first, so a small archive cannot ask for a vast one."""
    try:
        with members.open(name) as file:
            if npy.read_magic(file) == (1, 0):
                shape, _, dtype = npy.read_array_header_1_0(file)
            else:
                shape, _, dtype = npy.read_array_header_2_0(file)
            shape = checked_shape(shape, dtype, where)
            file.seek(0)
            return npy.read_array(file, allow_pickle=False).reshape(shape)
    except KeyError:
        raise BalustradeError(f"{where}: is missing; name the arrays arr_0, arr_1, ...") from None
    except _UNREADABLE as error:
        raise BalustradeError(f"{where}: is damaged ({error})") from None
