"""The one place where text is decoded, and where files are written whole or not at all."""

import bz2
import codecs
import glob
import gzip
import hashlib
import json
import logging
import lzma
import os
import re
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from balustrade.errors import BalustradeError

log = logging.getLogger(__name__)

StrPath = str | os.PathLike[str]

_BLOCK = 1 << 16
_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
}
# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}


def read_lines(path: StrPath, encoding: str = "utf-8") -> Iterator[str]:
    """Yield the lines of a plain or compressed file, without their LF or CRLF.

    Only LF ends a line, so that a stray CR or U+2028 cannot shift one side of a parallel corpus.
    A byte-order mark overrides `encoding`.
    """
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise BalustradeError(f"unknown encoding {encoding!r}; try utf-8 or latin-1") from None
    try:
        for line in _decode(path, encoding):
            yield line.rstrip("\r").removeprefix("\ufeff")
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise BalustradeError(f"{path}: cannot be read: {cause(error)}") from None


def _blocks(path: StrPath) -> Iterator[bytes]:
    with Path(path).open("rb") as file:
        start = file.peek(16)
        openers = [opener for magic, opener in _COMPRESSIONS.items() if re.match(magic, start)]
        stream = openers[0](file) if openers else file
        while block := stream.read(_BLOCK):
            yield block


def _decode(path: StrPath, encoding: str) -> Iterator[str]:
    blocks = _blocks(path)
    block = next(blocks, b"")
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if block.startswith(mark))
    encoding = next(marked, encoding)
    decoder = codecs.getincrementaldecoder(encoding)()
    done, rest = 0, ""
    try:
        while block:
            *lines, rest = (rest + decoder.decode(block)).split("\n")
            done += len(lines)
            yield from lines
            block = next(blocks, b"")
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        line = done + error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        raise BalustradeError(
            f"{path}, line {line}: is not {encoding} text. Name its encoding, such as latin-1, "
            "in the `encoding` setting (--encoding on the command line)."
        ) from None
    if not done and "\r" in rest.strip():
        log.warning("%s: is read as one line, since a CR without an LF ends none", path)
    if rest:
        yield rest


def cause(error: BaseException) -> str:
    """An exception's message without the error number and the repeated path."""
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


@contextmanager
def atomic(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path for a file or folder, and rename it to `path` on success."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    for abandoned in target.parent.glob(f".{glob.escape(target.name)}.{'?' * 8}.partial"):
        _remove(abandoned)  # by a process that was killed
    temporary = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield temporary
        # On disk before it has its name, or a node that dies could leave the name without data.
        for file in filter(Path.is_file, [temporary, *temporary.rglob("*")]):
            with file.open("rb") as opened:
                os.fsync(opened)
        if temporary.is_dir() and target.is_dir():
            shutil.rmtree(target)
        temporary.replace(target)
    finally:
        _remove(temporary)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def sha256(path: StrPath) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_lines(path: StrPath, lines: Iterable[str]) -> None:
    with atomic(path) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def write_json(path: StrPath, value: object) -> None:
    write_lines(path, [json.dumps(value, ensure_ascii=False, indent=2)])


def read_json(path: StrPath) -> Any:
    return json.loads("\n".join(read_lines(path)))
