"""Tells Snakemake of the changes that dates do not show. docs/reruns.md explains it.

A job that ends leaves a stamp: a hash of its settings, its code and the user's files. Each job has
the file `NOW` among its inputs, which is `ancient` for as long as the job's stamp holds.
"""

import hashlib
import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic_core import to_json

from balustrade.planning.checksums import content_of, files_in
from balustrade.planning.fingerprint import code_files, fingerprint
from balustrade.support.files import write_lines, writing

# `snakemake -n` gives this name as the reason to run a job.
NOW = ".snakemake/balustrade/settings-code-or-files"
# In nanoseconds. Some file systems keep no finer dates.
_SECOND = 10**9


def renew_now(results: str) -> None:
    """Make `NOW` newer than every file in the folder `results`.

    Snakemake fails a job whose input is dated ahead of the clock. So it is the results that move,
    if any is ahead: back to just before now, in their order, which says what is out of date.
    """
    dated: dict[int, list[Path]] = {}
    for path in Path(results).rglob("*"):
        with suppress(FileNotFoundError):  # another run is at work
            dated.setdefault(path.lstat().st_mtime_ns, []).append(path)
    write_lines(NOW, [str(time.time_ns())])  # Snakemake overlooks a new date with an old content
    later = Path(NOW).stat().st_mtime_ns  # by the file system's clock, which may not be ours
    for date in sorted(dated, reverse=True):
        if date < later:
            break
        later -= _SECOND
        for path in dated[date]:
            with writing(path), suppress(FileNotFoundError):
                os.utime(path, ns=(later, later), follow_symlinks=False)


def stamp_file(folder: str, stage: str, wildcards: Mapping[str, str]) -> Path:
    name = ".".join([stage, *(wildcards[key] for key in sorted(wildcards))])
    return Path(folder, "provenance/stamps", name)


@dataclass(frozen=True)
class Stamp:
    """Snakemake pickles it for a job's own Python, and a `Path` of 3.13 does not open in 3.11."""

    file: str
    value: str
    users_files: tuple[str, ...]
    code: str | None
    """The hash of the code."""
    code_files: tuple[str, ...]

    @classmethod
    def of(cls, file: Path, settings: Any, users_files: Iterable[str], script: Path | None) -> Self:
        contents = {path: _readable_content(path) for path in users_files}
        code, files = (fingerprint(script), code_files(script)) if script else (None, [])
        value = hashlib.sha256(to_json([settings, contents, code], fallback=repr)).hexdigest()
        return cls(str(file), value, tuple(contents), code, tuple(map(str, files)))

    def holds(self) -> bool:
        """Tell whether the job ended with this stamp, and no folder of its has lost a file."""
        if not (file := Path(self.file)).is_file():
            return False
        value, *made = file.read_text(encoding="utf-8", errors="replace").split("\n")
        lost = (path for path in map(Path, made) if path.parent.is_dir() and not path.exists())
        return value == self.value and not any(lost)

    def write(self, outputs: Iterable[str]) -> None:
        made = (str(file) for output in outputs for file in files_in(Path(output)))
        write_lines(self.file, [self.value, *made])


def _readable_content(path: str) -> object:
    try:
        return content_of(path)
    except OSError:  # so the job runs, and says what is wrong
        return None
