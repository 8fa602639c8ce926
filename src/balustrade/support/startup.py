"""Shortens the start and the end of a process that runs one command or one job."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module

# Python looks for garbage after so many new objects. Its default is 700.
_NEW_OBJECTS = 200_000
_BLAS = "scipy.linalg.cython_blas"


@contextmanager
def rare_collections() -> Iterator[None]:
    """Make the garbage collector run rarely, and not at all when the process exits.

    Loading numba or torch makes many objects and no garbage. Python would search them again and
    again, and once more as it exits.
    """
    gc.set_threshold(_NEW_OBJECTS)
    try:
        yield
    finally:
        gc.freeze()


def skip_blas_check() -> None:
    """Import numba's array functions without `scipy.linalg`, which saves a tenth of `evaluate`.

    numba imports it before any kernel runs, only to choose how to compile `np.correlate` and
    `np.convolve`. No kernel uses those. scipy is hidden for this one import alone.
    """
    if _BLAS in sys.modules:
        return
    sys.modules[_BLAS] = None  # type: ignore[assignment]
    try:
        with suppress(ImportError):  # another release of numba may have moved it
            import_module("numba.np.arraymath")
    finally:
        del sys.modules[_BLAS]
