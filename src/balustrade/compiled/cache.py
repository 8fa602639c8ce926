"""Compiles each kernel once for all processes, and keeps the machine code on disk."""

import atexit
import hashlib
import inspect
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

from balustrade.files import file_lock

Function = TypeVar("Function", bound=Callable[..., Any])

_one_thread = threading.RLock()
_held: set[Path] = set()


def kernel(function: Function) -> Function:
    """Compile on first use, to run without the GIL.

    A kernel may use what is defined in its own folder and in this one. numba's cache notices
    changes only in a kernel's own file, so here it is also keyed on those two folders.
    """
    folder = _cache_folder(Path(inspect.getfile(function)).parent)
    config: Any = numba.config
    before, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        dispatcher: Any = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    finally:
        config.CACHE_DIR = before
    compile_ = dispatcher.compile

    def compile_alone(signature: Any) -> Any:
        """Jobs that start together wait for the first one, and then find its code in the cache."""
        with _one_thread, _locked(folder):
            return compile_(signature)

    # Should numba ever compile without calling this method, each job would just compile for itself.
    dispatcher.compile = compile_alone
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Compile a helper into each kernel that calls it."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Hold the folder against other processes."""
    with ExitStack() as stack:
        if folder not in _held:  # compiling a kernel compiles those that it calls
            _held.add(folder)
            stack.callback(_held.remove, folder)
            with suppress(OSError):  # another user's lock
                stack.enter_context(file_lock(folder / "lock"))
        yield


@cache
def _cache_folder(sources: Path) -> Path:
    """Return the first that can be written: NUMBA_CACHE_DIR, the package, or the user's cache."""
    files = sorted([*sources.glob("*.py"), *Path(__file__).parent.glob("*.py")])
    name = f"kernels-{hashlib.sha256(b''.join(map(Path.read_bytes, files))).hexdigest()[:16]}"
    places: tuple[str | Path | None, ...] = (
        os.environ.get("NUMBA_CACHE_DIR"),
        sources / "__pycache__",
        platformdirs.user_cache_path("balustrade"),
    )
    for place in filter(None, places):
        with suppress(OSError):
            Path(place, name).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=Path(place, name)).close()
            return Path(place, name)
    private = tempfile.mkdtemp(prefix="balustrade-")
    atexit.register(shutil.rmtree, private, ignore_errors=True)
    return Path(private)
