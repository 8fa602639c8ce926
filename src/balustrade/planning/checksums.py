"""Checksums of files and folders, remembered so that a large file is read only once."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from balustrade.support.files import StrPath, sha256, write_lines

Content = str | dict[str, str] | None
"""A file's SHA-256; or that of each file in a folder, by its path in there; or None for neither."""

# Losing this folder costs only time.
_REMEMBERED = Path(".snakemake/balustrade/checksums")
_LARGE_BYTES = 1_000_000
# Some file systems keep dates in whole seconds, so a file this new could change unnoticed.
_SETTLING_SECONDS = 2


def content_of(path: StrPath) -> Content:
    """Return what a path holds. Hidden files in a folder do not count."""
    path = Path(path)
    if path.is_dir():
        return {str(file.relative_to(path)): _checksum(file) for file in files_in(path)}
    return _checksum(path) if path.is_file() else None


def files_in(folder: Path) -> list[Path]:
    return sorted(filter(Path.is_file, folder.rglob("[!.]*")))


def _checksum(path: Path) -> str:
    status = path.stat()
    if status.st_size < _LARGE_BYTES or time.time() - status.st_ctime < _SETTLING_SECONDS:
        return sha256(path)
    # Any write moves ctime, and no program can set it back.
    state = ascii((str(path), status.st_size, status.st_ctime_ns, status.st_ino))
    memory = _REMEMBERED / hashlib.sha256(state.encode()).hexdigest()
    if memory.is_file():
        return memory.read_text().strip()
    checksum = sha256(path)
    with suppress(OSError):  # a folder that we may only read
        write_lines(memory, [checksum])
    return checksum
