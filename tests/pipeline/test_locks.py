import errno
import fcntl
import subprocess
import sys

import pytest

from balustrade import BalustradeError
from balustrade.pipeline.launch import locked
from helpers.projects import Project


def test_a_folder_is_held_until_its_run_ends(tmp_path):
    with locked(tmp_path), pytest.raises(BalustradeError, match="another run is at work"):
        locked(tmp_path).__enter__()
    with locked(tmp_path):
        pass


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_without_flock_a_run_goes_on_after_a_killed_one(write, monkeypatch, caplog, number):
    def flock(*_):
        raise OSError(number, "no locks")

    monkeypatch.setattr(fcntl, "flock", flock)
    with locked(write(".lock", "1\nanother-login-node\n").parent):
        assert "start no second run there" in caplog.text


@pytest.mark.long
def test_the_log_of_a_run_for_report_ends_with_no_traceback_and_no_doubt(tmp_path):
    _, _, _, *options = Project(tmp_path).command("results/tiny/references/treebank/de.jsonl")
    program = [sys.executable, "-m", "balustrade.pipeline.launch", *options]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(program, cwd=tmp_path, start_new_session=True, **streams) as run:
        log = run.stdout.read()
        assert run.wait() == 0
    assert b"(100%) done" in log and b"Traceback" not in log and b"MIXED" not in log
