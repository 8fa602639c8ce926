"""The command that makes the trees which the explorer shows."""

import shlex
from pathlib import Path

from balustrade.files import StrPath


def extract_command(dump: str, reference: str | None, encoding: str = "utf-8") -> str:
    """Return the command's start. The page adds the parser's arguments, and the heads."""
    words = ["balustrade", "extract", dump]
    words += [] if reference is None else ["--reference", reference]
    words += [] if encoding == "utf-8" else ["--encoding", encoding]
    return shlex.join(words)


def file_argument(path: StrPath | None, blank: str) -> str:
    """Return a path that holds in any folder. What came from no file leaves a `blank` to fill."""
    return blank if path is None or str(path) == "-" else str(Path(path).absolute())
