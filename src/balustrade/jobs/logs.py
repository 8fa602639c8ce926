"""A job's log, and what a run says at its end."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from balustrade.jobs.provenance import mixed_file
from balustrade.support.errors import BalustradeError, cause
from balustrade.support.files import StrPath

ERROR = "error: "
# The file in a results folder with what a run prints at its end.
BRIEF = "brief.txt"


@contextmanager
def logged(path: StrPath) -> Iterator[None]:
    """Send the library's messages to a job's log and to the terminal, and a failure to the log."""
    log = logging.getLogger("balustrade")
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    terminal.addFilter(lambda record: record.levelno < logging.ERROR)  # `failures` shows those
    # A variant's log is results/NAME/sweep/VARIANT/logs/JOB.log.
    title = " ".join([*Path(path).parts[3:-2], Path(path).stem])
    terminal.setFormatter(logging.Formatter(f"[{title}] %(message)s"))
    log.handlers = [logging.FileHandler(path, "w", encoding="utf-8"), terminal]
    log.setLevel(logging.DEBUG)
    try:
        yield
    except Exception as error:
        if isinstance(error, BalustradeError):
            log.error("%s%s", ERROR, error)
        elif isinstance(error, OSError):
            log.error("%s%s: %s", ERROR, error.filename or path, cause(error))
        else:
            log.exception("%sunexpected %s", ERROR, type(error).__name__)
        sys.exit(1)


def failures(folders: Iterable[str], since: float) -> str:
    """Return the errors that these runs have logged since a time. Those alike count once."""
    found: dict[str, str] = {}
    for path in sorted(log for folder in folders for log in Path(folder).glob("logs/*.log")):
        if path.stat().st_mtime >= since:
            text = "\n" + path.read_text(encoding="utf-8", errors="replace")
            if message := text.partition(f"\n{ERROR}")[2].strip():
                found.setdefault(message.splitlines()[0], f"\n{ERROR}{message}\n(from {path})")
    return "\n".join(found.values())


def closing_words(folder: str) -> str:
    """Return the results in brief, and the page's path, if the report is current."""
    mixed, page, brief = mixed_file(folder), Path(folder, "report/index.html"), Path(folder, BRIEF)
    if mixed.exists() or not (page.exists() and brief.exists()):
        doubt = f" Some may be out of date: see {mixed}." if mixed.exists() else ""
        return f"The results so far are in {folder}/.{doubt}"
    return f"\n{brief.read_text(encoding='utf-8')}\nThe report is {page}"
