"""Downloads with checksums, into a cache that all experiments share."""

import hashlib
import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path

import platformdirs
import requests

from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath, file_lock, require_cache, writing

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 20
PAUSE_SECONDS = 2
PROGRESS_SECONDS = 10
# A download is given up once so many tries in a row have brought it no further.
_STALLED_TRIES = 4
_BLOCK_BYTES = 1 << 16


class DownloadError(BalustradeError):
    """The network or the server is at fault, and not the disk."""


def cache_folder(configured: StrPath | None = None) -> Path:
    default = platformdirs.user_cache_dir("balustrade")
    return Path(configured or os.environ.get("BALUSTRADE_CACHE") or default).expanduser().absolute()


@contextmanager
def cache_lock(cache: Path, name: str) -> Iterator[None]:
    """Take a lock in the cache, so that one job downloads while the others wait."""
    require_cache(cache, "`downloads.cache` in the config, or the variable BALUSTRADE_CACHE")
    with file_lock(cache / f"{name}.lock"):
        yield


def download(url: str, checksum: str | None, target: Path) -> Path:
    """Make `target` the file with this checksum (`sha256:...` or `md5:...`), fetching it if needed.

    The file gets its name only once it has been checked. A download that breaks off goes on from
    there, in this run or the next. The caller is `cache_lock` the cache.
    """
    if target.is_file() and _matches(target, checksum):
        return target
    partial = target.with_name(f"{target.name}.partial")
    with writing(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        if checksum is None:  # nothing would show that an earlier start was of another file
            partial.unlink(missing_ok=True)
        _fetch(url, partial)
        if not _matches(partial, checksum):
            partial.unlink()
            raise DownloadError(
                f"{url} came with a wrong checksum (expected {checksum}) and was thrown away"
            )
        return partial.replace(target)


def _matches(path: Path, checksum: str | None) -> bool:
    if checksum is None:
        return True
    algorithm, _, expected = checksum.partition(":")
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest() == expected


def _fetch(url: str, partial: Path) -> None:
    """Complete `partial`. A server that was never reached, or that refuses, gets one try."""
    furthest, stalled = _size(partial), 0
    while True:
        try:
            return _fetch_the_rest(url, partial)
        except requests.RequestException as error:
            stalled = 0 if _size(partial) > furthest else stalled + 1
            furthest = max(furthest, _size(partial))
            refused = error.response is not None and error.response.status_code < 500
            reached = partial.exists() or isinstance(error, requests.ReadTimeout)
            if refused or not reached or stalled == _STALLED_TRIES:
                raise DownloadError(f"{url} could not be fetched ({_reason(error)})") from None
            log.warning("%s broke off at %.1f MB; trying again", url, _size(partial) / 1e6)
            time.sleep(PAUSE_SECONDS * stalled)


def _fetch_the_rest(url: str, partial: Path) -> None:
    headers = {"Accept-Encoding": "identity"}
    if start := _size(partial):
        headers["Range"] = f"bytes={start}-"
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        if start and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # nothing is left to fetch
        response.raise_for_status()
        resumed = response.status_code == HTTPStatus.PARTIAL_CONTENT
        with partial.open("ab" if resumed else "wb") as file:
            length = response.headers.get("Content-Length", "")
            total = f"{(file.tell() + int(length)) / 1e6:.1f}" if length.isdigit() else "?"
            shown = time.monotonic()
            for block in response.iter_content(_BLOCK_BYTES):
                file.write(block)
                if time.monotonic() - shown >= PROGRESS_SECONDS:
                    log.info("%s: %.1f of %s MB", partial.stem, file.tell() / 1e6, total)
                    shown = time.monotonic()


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _reason(error: requests.RequestException) -> str:
    return type(error).__name__ if error.response is None else f"HTTP {error.response.status_code}"
