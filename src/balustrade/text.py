"""The one place where text is decoded."""

import bz2
import codecs
import gzip
import io
import logging
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from balustrade.errors import BalustradeError, cause
from balustrade.limits import LINE_CHARACTERS

log = logging.getLogger(__name__)

STANDARD_INPUT = "-"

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
_XML_DECLARATION = re.compile(rb"<\?xml[^>]*encoding=[\"']([\w.-]+)")
_UNREADABLE = (
    *(OSError, EOFError, lzma.LZMAError, zlib.error),
    *(tarfile.TarError, zipfile.BadZipFile, NotImplementedError),
)


def read_lines(path: object, encoding: str = "utf-8") -> Iterator[str]:
    """Yield the lines of a plain or compressed file, without their LF or CRLF.

    Only LF ends a line, so that a stray CR or U+2028 cannot shift one side of a parallel corpus.
    A byte-order mark overrides `encoding`, and an XML declaration overrides its default.
    """
    with _reading(path) as stream:
        yield from _lines(stream, path, encoding)


def read_texts(
    path: object, encoding: str, wanted: Callable[[str], bool]
) -> Iterator[tuple[str, Iterator[str]]]:
    """A file's name and lines; or those of a tar or zip archive's `wanted` members, by name."""
    with _reading(path) as stream:
        start = stream.peek(512)
        if start[257:262] == b"ustar" and str(path) != STANDARD_INPUT:
            with tarfile.open(fileobj=stream, mode="r:") as tar:
                files = {member.name: member for member in tar if member.isfile()}
                for name in sorted(filter(wanted, files)):
                    member: Any = tar.extractfile(files[name])
                    yield f"{path}:{name}", _lines(member, f"{path}:{name}", encoding)
        elif start.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(stream) as zip_:
                for name in sorted(n for n in zip_.namelist() if wanted(n) and n[-1] != "/"):
                    if zip_.getinfo(name).flag_bits & 1:
                        raise BalustradeError(f"{path}:{name}: is encrypted")
                    yield f"{path}:{name}", _lines(zip_.open(name), f"{path}:{name}", encoding)
        else:
            yield str(path), _lines(stream, path, encoding)


@contextmanager
def _explained(name: object) -> Iterator[None]:
    try:
        yield
    except _UNREADABLE as error:
        raise BalustradeError(f"{name}: cannot be read: {cause(error)}") from None


@contextmanager
def _reading(path: object) -> Iterator[Any]:
    """The file's bytes, without their compression."""
    piped: Any = getattr(sys.stdin, "buffer", None) if str(path) == STANDARD_INPUT else None
    with _explained(path), nullcontext(piped) if piped else Path(str(path)).open("rb") as file:
        start = file.peek(16)
        openers = [opener for magic, opener in _COMPRESSIONS.items() if re.match(magic, start)]
        yield io.BufferedReader(openers[0](file)) if openers else file


def _lines(stream: IO[bytes], name: object, encoding: str) -> Iterator[str]:
    with _explained(name):
        for line in _decode(stream, name, encoding):
            yield line.rstrip("\r").removeprefix("\ufeff")


def _encoding(start: bytes, given: str, name: object) -> str:
    marked = (each for mark, each in _BYTE_ORDER_MARKS.items() if start.startswith(mark))
    declared = _XML_DECLARATION.match(start) if given == "utf-8" else None
    encoding = next(marked, declared[1].decode() if declared else given)
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise BalustradeError(
            f"{name}: unknown encoding {encoding!r}; try utf-8 or latin-1"
        ) from None
    return encoding


def _decode(stream: IO[bytes], name: object, encoding: str) -> Iterator[str]:
    block = stream.read(_BLOCK)
    encoding = _encoding(block, encoding, name)
    decoder = codecs.getincrementaldecoder(encoding)()
    done, rest = 0, ""
    try:
        while block:
            text = decoder.decode(block)
            # UTF-16 without its mark passes for UTF-8 with a NUL in every other place.
            if not done and not rest and 4 * text.count("\0") > len(text):
                raise _not_text(name, 1, encoding)
            first, *lines = text.split("\n")
            if len(rest) + len(first) > LINE_CHARACTERS:
                raise BalustradeError(
                    f"{name}, line {done + 1}: is past the limit of {LINE_CHARACTERS:,} characters"
                )
            *lines, rest = rest + first, *lines
            done += len(lines)
            yield from lines
            block = stream.read(_BLOCK)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        raise _not_text(name, done + before.count("\n") + 1, encoding) from None
    except UnicodeError:  # UTF-16 without its mark
        raise _not_text(name, done + 1, encoding) from None
    if not done and "\r" in rest.strip():
        log.warning("%s: is read as one line, since a CR without an LF ends none", name)
    if rest:
        yield rest


def _not_text(name: object, line: int, encoding: str) -> BalustradeError:
    return BalustradeError(
        f"{name}, line {line}: is not {encoding} text. Name its encoding, such as latin-1, "
        "in the `encoding` setting (--encoding on the command line)."
    )
