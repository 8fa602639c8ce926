"""The one place where a user's text is decoded."""

import codecs
import re
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO

from xopen import xopen

from balustrade.support.errors import LINE_CHARACTERS, BalustradeError, cause

STANDARD_INPUT = "-"
_BLOCK_BYTES = 1 << 16
_PEEKED_CHARACTERS = 1 << 16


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
def _explained(name: object) -> Iterator[None]:
    """Turn a failure to read into a `BalustradeError` that names the file."""
    try:
        yield
    except BalustradeError:
        raise
    except Exception as error:  # the errors of decompressors and archives share no base class
        raise BalustradeError(f"{name}: cannot be read: {cause(error)}") from None


@contextmanager
def _open(path: object) -> Iterator[IO[bytes]]:
    with _explained(path), ExitStack() as stack:
        if str(path) == STANDARD_INPUT:
            yield sys.stdin.buffer
        else:
            named = stack.enter_context(Path(str(path)).open("rb"))
            # Without a name, xopen goes by the content: a browser may have unpacked a `.gz`.
            yield stack.enter_context(open(named.fileno(), "rb", closefd=False))


def _decompressed(file: IO[bytes]) -> IO[bytes]:
    return xopen(file, "rb", threads=0)


def _lines(stream: IO[bytes], name: str, encoding: str) -> Iterator[str]:
    with _explained(name):
        for line in _decode(stream, name, encoding):
            # Files that were joined with `cat` have a byte-order mark where each one began.
            yield line.rstrip("\r").removeprefix("\ufeff")


def _encoding(start: bytes, given: str, name: str) -> str:
    """Return the encoding of a text that begins with `start`."""
    from bs4.dammit import EncodingDetector  # slow to import, and many jobs read no text

    _, marked = EncodingDetector.strip_byte_order_mark(start)
    declared = EncodingDetector.find_declared_encoding(start) if given == "utf-8" else None
    encoding = marked or declared or given
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise BalustradeError(
            f"{name}: unknown encoding {encoding!r}; try utf-8 or latin-1"
        ) from None
    return encoding


def _decode(stream: IO[bytes], name: str, encoding: str) -> Iterator[str]:
    """Yield the stream's lines. It is read in blocks, so an endless line cannot fill the memory."""
    block = stream.read(_BLOCK_BYTES)
    encoding = _encoding(block, encoding, name)
    decoder = codecs.getincrementaldecoder(encoding)()
    lines_done, unfinished = 0, ""
    try:
        while block:
            text = decoder.decode(block)
            # UTF-16 without its mark passes for UTF-8 with a NUL in every other place.
            if not lines_done and not unfinished and 4 * text.count("\0") > len(text):
                raise _not_text(name, 1, encoding)
            lines = (unfinished + text).split("\n")
            if len(lines[0]) > LINE_CHARACTERS:
                raise NotTextError(
                    f"{name}, line {lines_done + 1}: is past the limit of "
                    f"{LINE_CHARACTERS:,} characters"
                )
            unfinished = lines.pop()
            lines_done += len(lines)
            yield from lines
            block = stream.read(_BLOCK_BYTES)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        raise _not_text(name, lines_done + before.count("\n") + 1, encoding) from None
    except UnicodeError:  # UTF-16 without its mark
        raise _not_text(name, lines_done + 1, encoding) from None
    # Excel on a Mac may end its lines with CR alone. A single one amid a line is a stray.
    if not lines_done and unfinished.count("\r") > 1:
        yield from unfinished.removesuffix("\r").split("\r")
    elif unfinished.removeprefix("\ufeff"):
        yield unfinished


def _not_text(name: str, line: int, encoding: str) -> NotTextError:
    return NotTextError(
        f"{name}, line {line}: is not {encoding} text. Name its encoding, such as latin-1, "
        "in the `encoding` setting (--encoding on the command line)."
    )
