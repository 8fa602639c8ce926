"""The demo's downloads, against a server on loopback that has made-up data."""

import hashlib
import io
import tarfile
import zipfile

import pytest

from balustrade import BalustradeError
from balustrade.corpus import catalogue, datasets

TREE = b"(S a b)\n"


def zipped():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("bank/trees/1.mrg"), TREE)
        archive.writestr(zipfile.ZipInfo("bank/README"), "not wanted")
    return buffer.getvalue()


def conda_package():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:bz2") as archive:
        member = tarfile.TarInfo(catalogue.CONDA_CORPORA + "bank/trees/1.mrg")
        member.size = len(TREE)
        archive.addfile(member, io.BytesIO(TREE))
    return buffer.getvalue()


@pytest.fixture
def fetch(server, tmp_path, monkeypatch):
    checksums = hashlib.md5(zipped()).hexdigest(), hashlib.sha256(TREE).hexdigest()
    dataset = catalogue.Dataset("Toy", "bank", checksums[0], "trees/*.mrg", checksums[1])
    monkeypatch.setattr(catalogue, "DATASETS", {"toy": dataset})
    monkeypatch.setattr(catalogue, "CONDA_SHA256", hashlib.sha256(conda_package()).hexdigest())
    monkeypatch.setenv("NLTK_DATA", str(tmp_path / "installed"))

    def run():
        output = tmp_path / "output"
        downloads = {"nltk_url": server.url, "conda_channel": f"{server.url}/c"}
        datasets.fetch_dataset("toy", output, {"cache": tmp_path / "cache", **downloads})
        return {path.name: path.read_bytes() for path in output.iterdir()}

    return run


def test_the_small_download_comes_first_and_is_cached(fetch, server, write):
    write("served/bank.zip", zipped())
    assert fetch() == fetch() == {"1.mrg": TREE}
    assert server.requested == ["/bank.zip"]


@pytest.mark.parametrize("small", [None, b"a proxy's login page"])
def test_the_conda_package_is_the_fallback_and_is_cached(fetch, server, write, small):
    if small:
        write("served/bank.zip", small)
    write(f"served/c/{catalogue.CONDA_PACKAGE}", conda_package())
    assert fetch() == fetch() == {"1.mrg": TREE}
    assert server.requested == ["/bank.zip", f"/c/{catalogue.CONDA_PACKAGE}"]


@pytest.mark.parametrize(("path", "content"), [("bank/trees/1.mrg", TREE), ("bank.zip", zipped())])
def test_an_installed_copy_needs_no_download(fetch, server, write, path, content):
    write(f"installed/corpora/{path}", content)
    assert fetch() == {"1.mrg": TREE}
    assert server.requested == []


@pytest.mark.parametrize("damaged", ["bank.zip", "toy/1.mrg"])
def test_a_damaged_cache_is_not_trusted(fetch, write, damaged):
    write(f"cache/nltk/{damaged}", "(S a")
    write("served/bank.zip", zipped())
    assert fetch() == {"1.mrg": TREE}


def test_when_both_sources_fail_the_message_has_both_causes_and_nothing_stays(
    fetch, write, tmp_path
):
    write(f"served/c/{catalogue.CONDA_PACKAGE}", conda_package()[:-1])
    with pytest.raises(BalustradeError, match=r"(?s)HTTP 404.*wrong checksum.*set NLTK_DATA"):
        fetch()
    assert not (tmp_path / "output").exists()
    assert {path.name for path in (tmp_path / "cache").rglob("*")} <= {"nltk", "nltk.lock"}
