"""Work on sentences in several threads. The kernels release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

from balustrade.support.errors import BalustradeError

Item = TypeVar("Item")
Result = TypeVar("Result")

CHUNK = 16


def thread_count(wanted: int | None) -> int:
    """Return the number wanted, or else one for each core that this process may use."""
    if wanted is None:
        restricted = hasattr(os, "sched_getaffinity")
        return len(os.sched_getaffinity(0)) if restricted else os.cpu_count() or 1
    if wanted < 1:
        raise BalustradeError(f"`threads` is {wanted}; give 1 or more")
    return wanted


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None
) -> Iterator[Result]:
    """Work as `map` does. It reads only a little ahead, so memory does not grow with the input."""
    count, remaining = thread_count(threads), iter(items)
    if count == 1:
        yield from map(function, remaining)
        return
    with ThreadPoolExecutor(count) as workers:
        pending: deque[Future[list[Result]]] = deque()
        while chunk := list(islice(remaining, CHUNK)):
            pending.append(workers.submit(lambda part: [*map(function, part)], chunk))
            if len(pending) > 2 * count:
                yield from pending.popleft().result()
        for future in pending:
            yield from future.result()
