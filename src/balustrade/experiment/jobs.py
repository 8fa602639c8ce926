"""A job's log, and finding the cause of a failed run in the logs."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from balustrade.errors import BalustradeError, cause
from balustrade.files import StrPath

ERROR = "error: "
# A job may run in another environment than Snakemake, so its log names the versions that it used.
LIBRARIES = [
    "h5py",
    "matplotlib",
    "numba",
    "numpy",
    "pandas",
    "sacrebleu",
    "sacremoses",
    "sentencepiece",
    "stanza",
    "torch",
    "transformers",
]


@contextmanager
def logged(path: StrPath) -> Iterator[None]:
    """Send the library's messages to a job's log and to the terminal, and a failure to the log."""
    log = logging.getLogger("balustrade")
    terminal = logging.StreamHandler()
    terminal.setFormatter(logging.Formatter(f"[{Path(path).stem}] %(message)s"))
    log.handlers = [logging.FileHandler(path, "w", encoding="utf-8"), terminal]
    log.setLevel(logging.INFO)
    try:
        yield
        log.removeHandler(terminal)
        loaded = (sys.modules[name] for name in ["balustrade", *LIBRARIES] if name in sys.modules)
        log.info("done, with %s", ", ".join(f"{m.__name__} {m.__version__}" for m in loaded))
    except Exception as error:
        log.removeHandler(terminal)  # `failures` shows it once, after Snakemake's own report
        if isinstance(error, BalustradeError):
            log.error("%s%s", ERROR, error)
        elif isinstance(error, OSError):
            log.error("%s%s: %s", ERROR, error.filename or path, cause(error))
        else:
            log.exception("%sunexpected %s", ERROR, type(error).__name__)
        sys.exit(1)


def failures(logs: StrPath, since: float) -> str:
    """The errors that jobs have logged since the given time. Those that start alike count once."""
    found: dict[str, str] = {}
    for path in sorted(Path(logs).glob("*.log")):
        if path.stat().st_mtime >= since:
            text = "\n" + path.read_text(encoding="utf-8", errors="replace")
            if message := text.partition(f"\n{ERROR}")[2].strip():
                found.setdefault(message.splitlines()[0], f"\n{ERROR}{message}\n(from {path})")
    return "\n".join(found.values())
