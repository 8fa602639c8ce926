"""Shortens the start and the end of a process that runs one command or one job."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# Python looks for garbage after so many new objects. Its default is 700.
_NEW_OBJECTS = 200_000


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
