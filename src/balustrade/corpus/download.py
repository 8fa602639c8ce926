"""Downloads with checksums, into a cache that all experiments share."""

import os
from pathlib import Path

import pooch

from balustrade.errors import BalustradeError
from balustrade.files import StrPath

TIMEOUT_SECONDS = 20


def cache_folder(configured: StrPath | None = None) -> Path:
    chosen = configured or os.environ.get("BALUSTRADE_CACHE") or pooch.os_cache("balustrade")
    return Path(chosen).expanduser().absolute()


def download(url: str, checksum: str, target: Path) -> Path:
    """Make `target` the file with this checksum (`sha256:...` or `md5:...`), fetching it if needed.

    The file gets its name only once it has been checked.
    """
    pooch.get_logger().setLevel("ERROR")
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=1 << 20)
    try:
        pooch.retrieve(url, checksum, target.name, target.parent, downloader=downloader)
    except OSError as error:  # the errors of `requests` are among these
        raise BalustradeError(f"{url} could not be fetched ({_reason(error)})") from None
    except ValueError:
        raise BalustradeError(
            f"{url} came with a wrong checksum (expected {checksum}) and was thrown away"
        ) from None
    return target


def _reason(error: OSError) -> str:
    response = getattr(error, "response", None)
    if response is not None:
        return f"HTTP {response.status_code}"
    return error.strerror or type(error).__name__
