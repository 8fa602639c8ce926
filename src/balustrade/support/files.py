"""Files that are written whole or not at all, and never over an input."""

import errno
import glob
import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from balustrade.support.errors import BalustradeError, cause

StrPath = str | os.PathLike[str]

STANDARD_STREAM = "-"
# These stand for a file that the shell has opened, perhaps to append to it.
_OPEN_FILE = re.compile(r"/dev/std(out|err)|/(dev|proc/[^/]+)/fd/\d+")
_STANDARD_OUTPUT = re.compile(r"-|/dev/stdout|/(dev|proc/self)/fd/1")
_DISK_FULL = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


class WriteError(BalustradeError, OSError):
    """An output could not be written. It takes an error number, a cause and a path."""

    def __str__(self) -> str:
        return f"{self.filename}: cannot be written: {self.strerror}"


def refuse_to_overwrite(output: StrPath, *inputs: StrPath | None) -> None:
    """Refuse an output that is one of the inputs, under any name, or that names a folder.

    An input is a file, a folder, a glob, or `-` for standard input. A new file may go in a folder.
    """
    if _is_stream(output):
        return
    if Path(output).exists():
        for given in filter(None, inputs):
            if any(path.exists() and path.samefile(output) for path in _paths_in(given)):
                through = "" if Path(given) == Path(output) else f", through {given}"
                raise BalustradeError(f"{output}: is an input{through}; write to another path")
    _refuse_folder(output)


def _paths_in(given: StrPath) -> Iterator[Path]:
    """Yield what an input names, and all that lies below that."""
    path = Path("/dev/stdin") if str(given) == STANDARD_STREAM else Path(given).expanduser()
    # Path.glob takes no absolute pattern.
    matches = [path] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
    for match in map(Path, matches):
        yield match
        if match.is_dir():
            yield from match.rglob("*")


@contextmanager
def atomic(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path for a file or folder, which goes to `path` on success.

    A link stays, and what it points to is replaced. A pipe, a device, or `-` for standard
    output, is sent the finished file.
    """
    if not Path(path).name:
        raise BalustradeError(f"{path}: is a folder; name a file to write")
    with _via_stream(path) if _is_stream(path) else _via_rename(path) as temporary:
        try:
            yield temporary
        except OSError as error:
            # Other errors come from reading an input.
            is_output = Path(str(error.filename)).is_relative_to(temporary)
            if is_output or (error.errno in _DISK_FULL and not error.filename):
                raise WriteError(error.errno, cause(error), str(path)) from None
            raise


@contextmanager
def atomic_file(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path as `atomic` does, but refuse a folder's path before any work."""
    _refuse_folder(path)
    with atomic(path) as temporary:
        yield temporary


@contextmanager
def atomic_text(path: StrPath) -> Iterator[TextIO]:
    with (
        atomic_file(path) as temporary,
        temporary.open("w", encoding="utf-8", newline="\n") as file,
    ):
        yield file


def write_lines(path: StrPath, lines: Iterable[str]) -> None:
    with atomic_text(path) as file:
        file.writelines(f"{line}\n" for line in lines)


def write_json(path: StrPath, value: object) -> None:
    write_lines(path, [json.dumps(value, ensure_ascii=False, indent=2)])


def read_json(path: StrPath) -> Any:
    return json.loads(Path(path).read_bytes())


def sha256(path: StrPath) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _refuse_folder(path: StrPath) -> None:
    if str(path).endswith(("/", "/.")) or Path(path).is_dir():
        raise BalustradeError(f"{path}: is a folder; name a file to write")


def is_standard_output(path: StrPath) -> bool:
    return bool(_STANDARD_OUTPUT.fullmatch(str(path)))


def _is_stream(path: StrPath) -> bool:
    if str(path) == STANDARD_STREAM or _OPEN_FILE.fullmatch(str(path)):
        return True
    return Path(path).is_fifo() or Path(path).is_char_device()


@contextmanager
def _via_stream(path: StrPath) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="balustrade-") as folder:
        temporary = Path(folder, "output")
        yield temporary
        if temporary.is_dir():
            raise BalustradeError(f"{path}: cannot take a folder; name a folder to write")
        sys.stdout.flush()
        with writing(path), temporary.open("rb") as finished, _open_stream(path) as stream:
            shutil.copyfileobj(finished, stream)


def _open_stream(stream: StrPath) -> BinaryIO:
    if str(stream) == STANDARD_STREAM:
        return open(1, "wb", closefd=False)  # standard output, which must stay open
    return Path(stream).open("ab")


@contextmanager
def _via_rename(path: StrPath) -> Iterator[Path]:
    target = Path(os.path.realpath(path))
    if os.path.lexists(target) and not (target.is_file() or target.is_dir()):
        raise BalustradeError(f"{path}: is no ordinary file; write to another path")
    with writing(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        for abandoned in target.parent.glob(f".{glob.escape(target.name)}.{'?' * 8}.partial"):
            _remove(abandoned)  # by a process that was killed
    temporary = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield temporary
        if temporary.is_file():
            _refuse_folder(path)
        with writing(path):
            _rename(temporary, target)
    finally:
        with suppress(OSError):  # it must not hide why the writing failed
            _remove(temporary)


def _rename(temporary: Path, target: Path) -> None:
    # On disk before it has its name, or a node that dies could leave the name without data.
    for file in filter(Path.is_file, [temporary, *temporary.rglob("*")]):
        with file.open("rb") as opened:
            os.fsync(opened)
    if temporary.is_dir() and target.is_dir():
        shutil.rmtree(target)
    temporary.replace(target)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def writing(path: StrPath) -> Iterator[None]:
    """Turn the system's errors into a `WriteError` that names `path`."""
    try:
        yield
    except BrokenPipeError:  # the reader has seen enough, which is no failure
        raise
    except OSError as error:
        raise WriteError(error.errno, cause(error), str(path)) from None


def require_cache(folder: Path, setting: str) -> None:
    """Make a cache's folder. If it cannot be written, name the `setting` that moves it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise BalustradeError(
            f"the cache {folder} cannot be written: {cause(error)}. Name another with {setting}."
        ) from None


@contextmanager
def file_lock(path: Path, wait: bool = True) -> Iterator[bool]:
    """Hold a lock that ends with its process. Without `wait`, raise BlockingIOError if it is taken.

    Where the file system has no locks, go on without one and yield False. filelock would fall back
    on a marker there, which outlasts a process that is killed.
    """
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("a")
    with file:
        held = True
        try:
            import fcntl  # Windows lacks it

            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            raise
        except (OSError, ImportError):
            held = False
        yield held
