"""Keeps two runs out of one folder. Unlike Snakemake's own lock, this one ends with its process."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from balustrade.support.errors import BalustradeError
from balustrade.support.files import file_lock

log = logging.getLogger(__name__)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            held = stack.enter_context(file_lock(folder / ".lock", wait=False))
        except BlockingIOError:
            raise BalustradeError(
                f"{folder}: another run is at work there. "
                "Wait for it to end, or use another folder."
            ) from None
        if not held:
            log.warning("%s: its file system has no locks, so start no second run there", folder)
        yield
