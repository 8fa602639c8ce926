"""What the benchmarks share: their options, and how they report."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).parents[1]

Result = TypeVar("Result")


class MissingError(Exception):
    """A peer or an input is not there."""


@dataclass(frozen=True)
class Setting:
    data: Path
    scratch: Path
    cores: int
    device: str
    authors_script: Path | None
    authors_python: str
    joeynmt_python: str

    def input(self, name: str) -> Path:
        if not (self.data / name).exists():
            raise MissingError(f"{name} in the folder that --data names")
        return self.data / name


def report(title: str, *lines: str) -> None:
    print(f"\n{title}", *(f"  {line}" for line in lines), sep="\n", flush=True)


def require_equal(what: str, ours: object, theirs: object) -> None:
    if ours != theirs:
        raise SystemExit(f"error: {what} differ, so the times cannot be compared: {ours} {theirs}")


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def median_of(runs: int, work: Callable[[], Result]) -> tuple[float, Result]:
    """After one run to warm up."""
    result = work()
    return sorted(timed(work)[0] for _ in range(runs))[runs // 2], result


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Pin this thread, and the threads and processes that it starts, to the first cores."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(before)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)
