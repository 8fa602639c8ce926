import os
import re
import stat
from pathlib import Path

import pytest

from balustrade import BalustradeError
from balustrade.support.files import atomic, atomic_file, refuse_to_overwrite, write_lines
from helpers.full_disk import room_for


def test_what_a_killed_writer_left_is_cleared_away(write, tmp_path):
    write(".text.0123abcd.partial", "half")
    write_lines(tmp_path / "text", ["whole"])
    assert [path.name for path in tmp_path.iterdir()] == ["text"]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(write, tmp_path):
    path = write("text", "old\n")
    with pytest.raises(ZeroDivisionError):
        write_lines(path, (str(1 / number) for number in (1, 0)))
    assert path.read_text() == "old\n"
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_is_replaced_whole(write, tmp_path):
    write("folder/old", "")
    with atomic(tmp_path / "folder") as temporary:
        temporary.mkdir()
        (temporary / "new").touch()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["folder", "new"]


@pytest.fixture
def inputs(write, tmp_path, monkeypatch):
    """A treebank's folder with other names for its file, and a model whose file is a link."""
    monkeypatch.chdir(tmp_path)
    Path("link").symlink_to(write("bank/deep/1.mrg", "(S a b)"))
    Path("hard").hardlink_to("bank/deep/1.mrg")
    Path("linked folder").symlink_to("bank")
    Path("model").mkdir()
    Path("model/config.json").symlink_to(write("blob", "{}"))
    write("other", "")


@pytest.mark.parametrize("output", ["bank/deep/1.mrg", "link", "hard", "linked folder/deep/1.mrg"])
@pytest.mark.parametrize("given", ["bank", "bank/*/*.mrg", "**/1.mrg", "linked folder", "hard"])
def test_an_input_is_refused_as_an_output_under_any_name(inputs, output, given):
    with pytest.raises(BalustradeError, match=f"{output}: is an input"):
        refuse_to_overwrite(output, None, "other", given)


@pytest.mark.parametrize("output", ["model/config.json", "blob"])
def test_a_models_linked_file_is_an_input(inputs, output):
    with pytest.raises(BalustradeError, match="is an input, through model"):
        refuse_to_overwrite(output, "model")


@pytest.mark.parametrize("output", ["bank/new.mrg", "other", "-", "/dev/null"])
def test_other_outputs_are_allowed(inputs, output):
    refuse_to_overwrite(output, "bank", "bank/*.mrg", "hub/name", "-", "/dev/null")


@pytest.mark.parametrize("exists", [True, False])
def test_a_link_is_written_through(write, tmp_path, exists):
    link, real = tmp_path / "link", tmp_path / "elsewhere/real"
    if exists:
        write("elsewhere/real", "old")
    link.symlink_to("elsewhere/real")
    write_lines(link, ["new"])
    assert link.is_symlink()
    assert real.read_text() == "new\n"


def test_a_pipe_gets_the_whole_file_or_nothing(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:  # noqa: PTH123
        with pytest.raises(ZeroDivisionError):
            write_lines(pipe, (str(1 / number) for number in (1, 0)))
        write_lines(pipe, ["a", "b"])
        assert reader.read() == b"a\nb\n"
    assert pipe.is_fifo()


def test_a_device_is_written_through(tmp_path):
    # A terminal of its own: were this to fail on /dev/null, root would lose that device.
    reader, terminal = os.openpty()
    write_lines(os.ttyname(terminal), ["a"])
    assert os.read(reader, 1) == b"a"
    assert stat.S_ISCHR(Path(os.ttyname(terminal)).stat().st_mode)
    os.close(terminal)
    os.close(reader)


def test_a_dash_is_standard_output(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines("-", ["a"])
    assert capfd.readouterr().out == "a\n"
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_the_shell_opened_is_appended_to(write):
    path = write("log", "old\n")
    with path.open("a") as opened:
        write_lines(f"/dev/fd/{opened.fileno()}", ["new"])
    assert path.read_text() == "old\nnew\n"


@pytest.mark.parametrize("name", ["folder", "folder/", "new/", "folder/kept/", "folder/.."])
@pytest.mark.parametrize("writer", [atomic, atomic_file])
def test_a_file_never_takes_a_folders_name(write, tmp_path, name, writer):
    kept = write("folder/kept", "old")
    with pytest.raises(BalustradeError, match="is a folder"), writer(f"{tmp_path}/{name}") as file:
        file.write_text("new")
    assert sorted(tmp_path.rglob("*")) == [kept.parent, kept]
    assert kept.read_text() == "old"


def test_a_link_to_itself_is_refused(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(BalustradeError, match="no ordinary file"):
        write_lines(tmp_path / "loop", ["a"])


def test_a_full_disk_gives_the_path_and_the_cause(write, tmp_path):
    page = write("page.html", "old")
    message = f"^{re.escape(str(page))}: cannot be written: File too large$"
    with pytest.raises(BalustradeError, match=message), room_for(100):
        write_lines(page, ["x" * 200])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_missing_input_is_not_blamed_on_the_output(tmp_path):
    with pytest.raises(FileNotFoundError, match="input"), atomic(tmp_path / "output"):
        (tmp_path / "input").read_text()
