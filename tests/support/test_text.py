import bz2
import gzip
import lzma
import shutil
from pathlib import Path

import pytest

from balustrade import BalustradeError
from balustrade.support.text import read_lines, read_texts

LINES = ["Grüße", "", "a\rb\u2028c\x85d\fe\tf\0g", "东京"]
TEXT = "\n".join(LINES) + "\n"


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT[:-1].encode(),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        ("\ufeff" + TEXT).encode("utf-16-be"),
        TEXT.encode("utf-32"),
        gzip.compress(TEXT.encode("utf-16"), mtime=0),
        lzma.compress(TEXT.encode()),
        bz2.compress(TEXT.encode()),
    ],
    ids="clean no-newline crlf bom utf-16 utf-16-be utf-32 gzip xz bzip2".split(),  # noqa: SIM905
)
@pytest.mark.parametrize("name", ["text", "text.gz"])
def test_every_way_of_saving_gives_the_same_lines_whatever_the_name(write, content, name):
    assert list(read_lines(write(name, content))) == LINES


@pytest.mark.parametrize("kind", ["tar", "gztar", "xztar", "bztar", "zip"])
def test_an_archive_gives_its_wanted_members_in_the_order_of_their_names(write, tmp_path, kind):
    for name in "b", "skipped", "a", "inner/c":
        write(f"folder/{name}", f"{name}\n" * 30_000)
    archive = shutil.make_archive(tmp_path / "archive", kind, tmp_path / "folder")
    texts = read_texts(archive, "utf-8", lambda name: "skipped" not in name)
    assert [set(lines) for _, lines in texts] == [{"a"}, {"b"}, {"inner/c"}]


@pytest.mark.parametrize("kind", ["tar", "gztar", "zip"])
def test_a_cut_off_tar_or_zip_is_refused_as_such(write, tmp_path, kind):
    write("folder/a", str([*range(9999)]))
    archive = Path(shutil.make_archive(tmp_path / "archive", kind, tmp_path / "folder"))
    archive.write_bytes(archive.read_bytes()[:9000])
    with pytest.raises(BalustradeError, match="cannot be read"):
        [list(lines) for _, lines in read_texts(archive, "utf-8", bool)]


@pytest.mark.parametrize("compress", [bytes, gzip.compress, lzma.compress])
def test_a_file_that_is_no_archive_is_one_text(write, compress):
    path = write("text", compress(TEXT.encode() * 9000))
    texts = [(name, list(lines)) for name, lines in read_texts(path, "utf-8", bool)]
    assert texts == [(str(path), LINES * 9000)]


def test_latin_1_is_refused_at_its_line_until_it_is_named(write):
    path = write("text", ("plain\n" * 20_000 + "été\n").encode("latin-1"))
    with pytest.raises(BalustradeError, match=r"line 20001: .*`encoding`"):
        list(read_lines(path))
    assert list(read_lines(path, "latin-1"))[-1] == "été"


def test_crs_end_the_lines_of_a_file_that_has_no_lf(write):
    assert list(read_lines(write("text", "a\r\rb\r"))) == ["a", "", "b"]
    assert list(read_lines(write("text", "a\rb"))) == ["a\rb"]


def test_a_cut_off_archive_is_refused(write):
    with pytest.raises(BalustradeError, match="cannot be read"):
        list(read_lines(write("text.gz", gzip.compress(TEXT.encode())[:-9])))


def test_an_endless_line_is_refused_early(write):
    path = write("text.gz", gzip.compress(b"short\n" + b"a" * 5_000_000)[:-20])
    with pytest.raises(BalustradeError, match="line 2: is past the limit of 4,000,000 characters"):
        list(read_lines(path))


def test_utf_16_without_its_mark_is_refused_until_it_is_named(write):
    path = write("text", "plain\n".encode("utf-16-le"))
    for encoding in "utf-8", "utf-16":
        with pytest.raises(BalustradeError, match=r"line 1: .*`encoding`"):
            list(read_lines(path, encoding))
    assert list(read_lines(path, "utf-16-le")) == ["plain"]


@pytest.mark.parametrize("encoding", ["klingon", "base64", ""])
def test_an_unknown_encoding_is_refused(write, encoding):
    with pytest.raises(BalustradeError, match="unknown encoding"):
        list(read_lines(write("text", "a"), encoding))
