"""Spares a short process most of Python's search for garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

NEW_OBJECTS = 200_000


@contextmanager
def rare_collections() -> Iterator[None]:
    """Wrap all the work of a command or a job in this.

    Loading numba or torch makes many objects and no garbage. Python would search them again and
    again, and once more as it exits.
    """
    gc.set_threshold(NEW_OBJECTS)
    try:
        yield
    finally:
        gc.freeze()
