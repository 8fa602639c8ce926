"""Reads the lines of a user's text files, which may be compressed or lie in an archive."""

import codecs
import io
import re
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from balustrade.support.errors import BalustradeError, cause
from balustrade.support.files import STANDARD_STREAM
from balustrade.support.limits import LINE_CHARACTERS

_PEEKED_CHARACTERS = 1 << 16
# UTF-32 comes first, since its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
    (codecs.BOM_UTF8,): "utf-8",
}
_XML_DECLARATION = re.compile(rb"""\s*<\?[^>]*encoding=["']([\w.:-]+)""", re.IGNORECASE)


class NotTextError(BalustradeError):
    """The bytes are no lines of text in the encoding that was tried."""


def peek(lines: Iterable[str], ignored: str = r"\s*$") -> tuple[list[str], Iterator[str]]:
    """Return the first lines, by which to tell a text's format, and then the whole text.

    Lines that match the pattern `ignored` are left out of the first lines.
    """
    rest, is_ignored = iter(lines), re.compile(ignored).match
    taken: list[str] = []
    start: list[str] = []
    size = 0
    for line in rest:
        taken.append(line)
        if not is_ignored(line):
            start.append(line)
            size += len(line)
        if size > _PEEKED_CHARACTERS or len(taken) > _PEEKED_CHARACTERS:
            break
    return start, chain(taken, rest)


def read_lines(path: object, encoding: str = "utf-8") -> Iterator[str]:
    """Yield the lines of a plain or compressed file, without their LF or CRLF.

    Only LF ends a line, so that a stray CR or U+2028 cannot shift one side of a parallel corpus.
    A file that has no LF may end its lines with CR.
    A byte-order mark overrides `encoding`, and an XML declaration overrides its default.
    """
    with _open(path) as file:
        yield from _lines(_decompressed(file), str(path), encoding)


def read_texts(
    path: object, encoding: str, wanted: Callable[[str], bool]
) -> Iterator[tuple[str, Iterator[str]]]:
    """Yield a file's name and lines; or those of each `wanted` member of a tar or zip archive."""
    with _open(path) as file:
        stream = _decompressed(file)
        # A pipe can be read only once, so it is never taken for an archive.
        texts = _members(stream, str(path), wanted) if file.seekable() else [(str(path), stream)]
        for name, content in texts:
            yield name, _lines(content, name, encoding)


def _members(
    stream: IO[bytes], path: str, wanted: Callable[[str], bool]
) -> Iterator[tuple[str, IO[bytes]]]:
    """Yield an archive's members in the order of their names, or else the file itself."""
    start = stream.tell()
    if tarfile.is_tarfile(stream):
        with tarfile.open(fileobj=stream) as tar:
            files = {member.name: member for member in tar if member.isfile()}
            for name in sorted(filter(wanted, files)):
                if content := tar.extractfile(files[name]):
                    yield f"{path}:{name}", content
    elif zipfile.is_zipfile(stream) or path.endswith(".zip"):  # a cut-off one passes for none
        with zipfile.ZipFile(stream) as archive:
            for name in sorted(filter(wanted, archive.namelist())):
                if not name.endswith("/"):
                    yield f"{path}:{name}", archive.open(name)
    else:
        stream.seek(start)
        yield path, stream


@contextmanager
def _read_errors(name: object) -> Iterator[None]:
    """Turn a failure to read into a `BalustradeError` that names the file."""
    try:
        yield
    except BalustradeError:
        raise
    except Exception as error:  # the errors of decompressors and archives share no base class
        raise BalustradeError(f"{name}: cannot be read: {cause(error)}") from None


@contextmanager
def _open(path: object) -> Iterator[IO[bytes]]:
    with _read_errors(path), ExitStack() as stack:
        if str(path) == STANDARD_STREAM:
            yield sys.stdin.buffer
        else:
            named = stack.enter_context(Path(str(path)).open("rb"))
            # Without a name, xopen goes by the content: a browser may have unpacked a `.gz`.
            yield stack.enter_context(open(named.fileno(), "rb", closefd=False))


def _decompressed(file: IO[bytes]) -> IO[bytes]:
    return xopen(file, "rb", threads=0)


def _lines(stream: IO[bytes], name: str, encoding: str) -> Iterator[str]:
    with _read_errors(name):
        for line in _decode(stream, name, encoding):
            # Files that were joined with `cat` have a byte-order mark where each one began.
            yield line.rstrip("\r").removeprefix("\ufeff")


def _encoding(start: bytes, given: str) -> str:
    """Return the encoding that a text's first bytes state, or else the given one."""
    for marks, encoding in _BYTE_ORDER_MARKS.items():
        if start.startswith(marks):
            return encoding
    declared = _XML_DECLARATION.match(start)
    return declared[1].decode().lower() if declared and given == "utf-8" else given


def _decode(stream: Any, name: str, given: str) -> Iterator[str]:
    """Yield the lines of a buffered binary stream, and leave it open."""
    start = stream.peek(1)
    encoding = _encoding(start, given)
    try:
        text = io.TextIOWrapper(stream, encoding, newline="\n")
    except (LookupError, ValueError):
        raise BalustradeError(
            f"{name}: unknown encoding {encoding!r}; try utf-8 or latin-1"
        ) from None
    number = 1
    try:
        # NUL is valid UTF-8, so the decoder alone would let some binary files through.
        if 4 * start.decode(encoding, "replace").count("\0") > len(start):
            raise _not_text(name, number, encoding)
        while line := text.readline(LINE_CHARACTERS + 1):
            if line.endswith("\n"):
                yield line[:-1]
            elif len(line) > LINE_CHARACTERS:
                raise NotTextError(
                    f"{name}, line {number}: is past the limit of {LINE_CHARACTERS:,} characters"
                )
            elif number == 1 and line.count("\r") > 1:  # Excel on a Mac ends lines with CR alone
                yield from line.removesuffix("\r").split("\r")
            elif line != "\ufeff":
                yield line
            number += 1
    except UnicodeDecodeError as error:  # the decoder reads some lines ahead
        before = error.object[: error.start].decode(encoding, "replace")
        raise _not_text(name, number + before.count("\n"), encoding) from None
    except UnicodeError:  # UTF-16 without its mark
        raise _not_text(name, number, encoding) from None
    finally:
        if not stream.closed:
            text.detach()


def _not_text(name: str, line: int, encoding: str) -> NotTextError:
    return NotTextError(
        f"{name}, line {line}: is not {encoding} text. Name its encoding, such as latin-1, "
        "in the `encoding` setting (--encoding on the command line)."
    )
