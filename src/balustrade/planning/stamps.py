"""Tells Snakemake of the changes that dates do not show. docs/reruns.md explains it.

A job that ends leaves a stamp: a hash of its settings, its code and the user's files. Each job has
the file `NOW` among its inputs, which is `ancient` for as long as the job's stamp holds.
"""

import hashlib
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic_core import to_json

from balustrade.files import write_lines
from balustrade.planning.checksums import content_of, files_in
from balustrade.planning.fingerprint import code_files, fingerprint

# `snakemake -n` gives this name as the reason to run a job.
NOW = ".snakemake/balustrade/settings-code-or-files"


def renew_now() -> None:
    """Make `NOW` newer than every result. Snakemake overlooks a new date with an old content."""
    write_lines(NOW, [str(time.time_ns())])


def stamp_file(folder: str, stage: str, wildcards: Mapping[str, str]) -> Path:
    name = ".".join([stage, *(wildcards[key] for key in sorted(wildcards))])
    return Path(folder, "provenance/stamps", name)


@dataclass(frozen=True)
class Stamp:
    file: Path
    value: str
    users_files: tuple[str, ...]
    code: str | None
    """The hash of the code."""
    code_files: tuple[Path, ...]

    @classmethod
    def of(cls, file: Path, settings: Any, users_files: Iterable[str], script: Path | None) -> Self:
        contents = {path: _readable_content(path) for path in users_files}
        code, files = (fingerprint(script), code_files(script)) if script else (None, [])
        value = hashlib.sha256(to_json([settings, contents, code], fallback=repr)).hexdigest()
        return cls(file, value, tuple(contents), code, tuple(files))

    def holds(self) -> bool:
        """Tell whether the job ended with this stamp, and no folder of its has lost a file."""
        if not self.file.is_file():
            return False
        value, *made = self.file.read_text(encoding="utf-8", errors="replace").split("\n")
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
