"""Gets the demo's data from an installed copy, the cache, NLTK's server or conda, in that order."""

import hashlib
import logging
import os
import sys
import tarfile
import zipfile
from collections.abc import Iterator, Mapping
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

from balustrade.corpus import catalogue
from balustrade.corpus.catalogue import Dataset
from balustrade.corpus.download import DownloadError, cache_folder, download, holding
from balustrade.errors import BalustradeError
from balustrade.files import StrPath, atomic

log = logging.getLogger(__name__)

# A dataset's files, by their names without folders.
Files = dict[str, bytes]


def fetch_dataset(name: str, output: StrPath, downloads: Mapping[str, Any]) -> None:
    """Put one of `catalogue.DATASETS` in the folder `output`. `downloads` is the config's."""
    dataset, cache = catalogue.DATASETS[name], cache_folder(downloads["cache"])
    nltk_url, channel = downloads["nltk_url"], downloads["conda_channel"]
    files = _installed(dataset)
    if not files:
        with holding(cache, "nltk"):
            files = _cached(name, cache) or _downloaded(name, cache, nltk_url, channel)
    _write(files, output)


def _installations() -> Iterator[Path]:
    """Return the folders in which NLTK itself looks."""
    listed = os.environ.get("NLTK_DATA", "").split(os.pathsep)
    yield from (Path(folder).expanduser() for folder in listed if folder)
    yield Path.home() / "nltk_data"
    for prefix in filter(None, (sys.prefix, os.environ.get("CONDA_PREFIX"), "/usr", "/usr/local")):
        yield from (Path(prefix, middle, "nltk_data") for middle in ("", "share", "lib"))


def _installed(dataset: Dataset) -> Files:
    for installation in _installations():
        folder = installation / "corpora" / dataset.corpus
        files = _read(folder, dataset.members) or _unzip(folder.with_suffix(".zip"), dataset)
        if files:
            log.info("%s: using the copy in %s", dataset.title, installation)
            if _digest(files) != dataset.content_sha256:
                log.warning("that copy differs from the tested one, so the results will too")
            return files
    return {}


def _cached(name: str, cache: Path) -> Files:
    files = _read(cache / "nltk" / name, "*")
    if files and _digest(files) != catalogue.DATASETS[name].content_sha256:
        log.warning("%s has a wrong checksum; fetching it again", cache / "nltk" / name)
        return {}
    return files


def _downloaded(name: str, cache: Path, nltk_url: str, channel: str) -> Files:
    dataset = catalogue.DATASETS[name]
    archive = f"{dataset.corpus}.zip"
    try:
        url = f"{nltk_url.rstrip('/')}/{archive}"
        return _unzip(download(url, f"md5:{dataset.zip_md5}", cache / "nltk" / archive), dataset)
    except DownloadError as error:
        first_failure = error
    log.info("%s. Trying the conda package nltk_data (496 MB) instead.", first_failure)
    from rattler import Channel  # slow to import

    try:
        url = Channel(channel).base_url + catalogue.CONDA_PACKAGE
        package = download(url, f"sha256:{catalogue.CONDA_SHA256}", cache / "nltk_data.tar.bz2")
    except DownloadError as second_failure:
        corpora = " ".join(sorted({each.corpus for each in catalogue.DATASETS.values()}))
        raise BalustradeError(
            f"the demo's data could not be downloaded:\n  {first_failure}\n  {second_failure}\n"
            "Check the network or proxy and run again, or name a mirror under `downloads` in the "
            f"config. Offline, set NLTK_DATA to a folder whose corpora/ holds: {corpora}"
        ) from None
    log.info("Unpacking it, once; this takes two or three minutes.")
    unpacked = _untar(package)
    for each, files in unpacked.items():
        _write(files, cache / "nltk" / each)
    package.unlink()
    return unpacked[name]


def _read(folder: Path, members: str) -> Files:
    return {file.name: file.read_bytes() for file in folder.glob(members)}


def _is_member(path: str, dataset: Dataset) -> bool:
    return fnmatch(path, f"{dataset.corpus}/{dataset.members}")


def _unzip(path: Path, dataset: Dataset) -> Files:
    if not path.is_file():
        return {}
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.namelist() if _is_member(member, dataset)]
            return {PurePosixPath(member).name: archive.read(member) for member in members}
    except zipfile.BadZipFile as error:
        raise BalustradeError(f"{path}: is damaged ({error}); delete it and run again") from None


def _untar(package: Path) -> dict[str, Files]:
    """Take all the datasets at once, since a pass over the package is slow."""
    found: dict[str, Files] = {name: {} for name in catalogue.DATASETS}
    with tarfile.open(package, "r:bz2") as archive:
        for member in archive:
            path = member.name.removeprefix(catalogue.CONDA_CORPORA)
            for name, dataset in catalogue.DATASETS.items():
                if _is_member(path, dataset) and (file := archive.extractfile(member)):
                    found[name][PurePosixPath(path).name] = file.read()
    return found


def _digest(files: Files) -> str:
    return hashlib.sha256(b"".join(files[name] for name in sorted(files))).hexdigest()


def _write(files: Files, folder: StrPath) -> None:
    with atomic(folder) as temporary:
        temporary.mkdir()
        for name, content in files.items():
            (temporary / name).write_bytes(content)
