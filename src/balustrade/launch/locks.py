"""Keeps two runs out of one folder. Unlike Snakemake's own lock, this one ends with its process."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from balustrade.errors import BalustradeError


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / ".lock")
    try:
        with suppress(NotImplementedError):  # a file system without locks
            lock.acquire(blocking=False)
    except Timeout:
        raise BalustradeError(
            f"{folder}: another run is at work there. Wait for it to end, or use another folder."
        ) from None
    try:
        yield
    finally:
        lock.release()
