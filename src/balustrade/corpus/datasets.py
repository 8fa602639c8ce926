"""Gets the public data: the demo's corpus and treebanks from NLTK, and Europarl v7."""

import hashlib
import logging
import os
import re
import shutil
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

from balustrade.corpus import catalogue
from balustrade.corpus.catalogue import Dataset
from balustrade.corpus.download import DownloadError, cache_folder, cache_lock, download
from balustrade.corpus.parallel import Parallel, Row, read_parallel
from balustrade.corpus.tokenise import penn_clitics
from balustrade.support.errors import BalustradeError, cause
from balustrade.support.files import StrPath, atomic
from balustrade.support.text import read_lines

log = logging.getLogger(__name__)

# A dataset's files, by their names without folders.
Files = dict[str, bytes]

# COMTRANS often sets an apostrophe apart (`Union ' s`, `l ' Union`). Treebanks never do.
_ENGLISH_CLITIC = re.compile(r" ?' (s|t|d|m|ll|re|ve)(?= |$)")
_FRENCH_ELISION = re.compile(r"\b([cdjlmnst]|\w*qu|aujourd) '(?= )", re.IGNORECASE)


def fetch_dataset(name: str, output: StrPath, downloads: Mapping[str, Any]) -> None:
    """Put one of `catalogue.DATASETS` in the folder `output`. `downloads` is the config's."""
    dataset, cache = catalogue.DATASETS[name], cache_folder(downloads["cache"])
    nltk_url, channel = downloads["nltk_url"], downloads["conda_channel"]
    files = _installed(dataset)
    if not files:
        with cache_lock(cache, "nltk"):
            files = _cached(name, cache) or _downloaded(name, cache, nltk_url, channel)
    _write_files(files, output)


def _nltk_folders() -> Iterator[Path]:
    """Return the folders in which NLTK itself looks."""
    listed = os.environ.get("NLTK_DATA", "").split(os.pathsep)
    yield from (Path(folder).expanduser() for folder in listed if folder)
    yield Path.home() / "nltk_data"
    for prefix in filter(None, (sys.prefix, os.environ.get("CONDA_PREFIX"), "/usr", "/usr/local")):
        yield from (Path(prefix, middle, "nltk_data") for middle in ("", "share", "lib"))


def _installed(dataset: Dataset) -> Files:
    for installation in _nltk_folders():
        folder = installation / "corpora" / dataset.corpus
        files = _read_files(folder, dataset.members) or _unzip(folder.with_suffix(".zip"), dataset)
        if files:
            log.info("%s: using the copy in %s", dataset.title, installation)
            if _digest(files) != dataset.content_sha256:
                log.warning("that copy differs from the tested one, so the results will too")
            return files
    return {}


def _cached(name: str, cache: Path) -> Files:
    files = _read_files(cache / "nltk" / name, "*")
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
        _write_files(files, cache / "nltk" / each)
    package.unlink()
    return unpacked[name]


def _read_files(folder: Path, members: str) -> Files:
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


def _write_files(files: Files, folder: StrPath) -> None:
    with atomic(folder) as temporary:
        temporary.mkdir()
        for name, content in files.items():
            (temporary / name).write_bytes(content)


def read_comtrans(folder: StrPath) -> list[Parallel]:
    """Return the COMTRANS sample's two bitexts that have English."""
    return [Parallel(pair, _comtrans_rows(folder, pair)) for pair in (["de", "en"], ["en", "fr"])]


def _comtrans_rows(folder: StrPath, pair: list[str]) -> Iterator[Row]:
    path = Path(folder, f"alignment-{'-'.join(pair)}.txt")
    lines = list(read_lines(path, "latin-1"))
    if len(lines) % 3:
        raise BalustradeError(f"{path}: is cut off: its {len(lines)} lines are no multiple of 3")
    for row in zip(lines[::3], lines[1::3], strict=True):
        yield tuple(map(_attach_apostrophes, row, pair))


def _attach_apostrophes(line: str, language: str) -> str:
    line = " ".join(line.split())
    if language == "en":
        return penn_clitics(_ENGLISH_CLITIC.sub(r" '\1", line))
    return _FRENCH_ELISION.sub(r"\1'", line) if language == "fr" else line


def download_europarl(url: str, sha256: str, cache: Path) -> Path:
    """Return the path of Europarl's archive in the cache, and download it if it is not there."""
    log.info("getting %s, unless it is in %s", url, cache)
    try:
        with cache_lock(cache, "europarl"):
            return download(url, f"sha256:{sha256}", cache / f"europarl-{sha256[:12]}.tgz")
    except DownloadError as error:
        raise BalustradeError(
            f"{error}. Check the network and run again, or get the archive another way and give "
            "its path as `corpus.archive`."
        ) from None


def unpack_europarl(archive: StrPath, languages: Sequence[str], output: StrPath) -> None:
    """Put the languages' files in the folder `output`, from the archive or an unpacked copy."""
    wanted = {name for bitext in _europarl_files(languages) for name in bitext.values()}
    with atomic(output) as folder:
        folder.mkdir()
        if Path(archive).is_dir():
            for name in wanted:
                if found := sorted(Path(archive).rglob(name)):
                    shutil.copyfile(found[0], folder / name)
        else:
            _extract_europarl(archive, wanted, folder)
        if missing := sorted(wanted - {path.name for path in folder.iterdir()}):
            raise BalustradeError(f"{archive}: lacks {', '.join(missing)}")


def _extract_europarl(archive: StrPath, wanted: set[str], folder: Path) -> None:
    try:
        with tarfile.open(archive) as members:
            for member in members:
                name = PurePosixPath(member.name).name
                if name in wanted and (source := members.extractfile(member)):
                    with (folder / name).open("wb") as target:
                        shutil.copyfileobj(source, target)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        problem = cause(error).splitlines()[0].rstrip(":")
        raise BalustradeError(f"{archive}: is no whole tar archive ({problem})") from None


def read_europarl(folder: StrPath, languages: Sequence[str]) -> list[Parallel]:
    return [
        read_parallel({side: Path(folder, name) for side, name in bitext.items()})
        for bitext in _europarl_files(languages)
    ]


def _europarl_files(languages: Sequence[str]) -> list[dict[str, str]]:
    """Return the names of the two files, by language, of each bitext with English."""
    return [
        {side: f"europarl-v7.{language}-en.{side}" for side in (language, "en")}
        for language in languages
        if language != "en"
    ]
