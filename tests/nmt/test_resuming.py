import logging
import random
import re
import signal
import subprocess
import sys
import time

import pytest
import torch

from balustrade import BalustradeError
from balustrade.nmt import settings
from balustrade.nmt.checkpoints import Checkpoints
from helpers.paths import TESTS
from helpers.resumable import fit, outcome


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return fit(tmp_path_factory.mktemp("unbroken"), minutes=60)


def start(folder, minutes):
    program = [sys.executable, "-m", "helpers.resumable", folder, str(minutes)]
    return subprocess.Popen(program, cwd=TESTS, stderr=subprocess.PIPE, text=True)


def steps_saved(folder):
    return sorted(int(path.name.split(".")[1]) for path in folder.glob("checkpoints/*.pt"))


@pytest.mark.long
def test_a_run_killed_at_random_moments_ends_with_the_same_bits(tmp_path, unbroken, caplog):
    generator = random.Random(0)
    for _ in range(3):
        # With a checkpoint after each step, kills fall inside saves as well as inside steps.
        goal = max(steps_saved(tmp_path), default=0) + generator.randint(3, 20)
        with start(tmp_path, 1e-9) as process:
            while max(steps_saved(tmp_path), default=0) < goal and process.poll() is None:
                time.sleep(0.005)
            time.sleep(generator.uniform(0, 0.05))
            process.kill()
        assert process.returncode == -signal.SIGKILL
    with caplog.at_level(logging.INFO):
        assert fit(tmp_path, minutes=60) == unbroken
    assert int(re.search(r"resuming .* step (\d+)", caplog.text)[1]) >= goal
    assert len(list((tmp_path / "checkpoints").iterdir())) == 2  # the last, and the snapshot


@pytest.mark.long
def test_sigterm_saves_the_step_under_way(tmp_path, unbroken):
    with start(tmp_path, 60) as process:
        next(line for line in process.stderr if "development loss" in line)
        process.terminate()
        stopped = re.search(r"told to stop at step (\d+)", process.stderr.read())
    assert process.returncode == 1
    assert steps_saved(tmp_path) == [int(stopped[1])]
    assert not (tmp_path / "model").exists()
    fit(tmp_path, minutes=60)
    assert outcome(tmp_path) == unbroken


@pytest.mark.parametrize("change", [{"data_seed": 1}, {"learning_rate": 1e-3}, {"seed": 2}, {}])
def test_only_an_unchanged_run_resumes(tmp_path, caplog, change):
    fit(tmp_path, epochs=1)
    with caplog.at_level(logging.INFO):
        fit(tmp_path, epochs=1, **change)
    assert ("resuming" in caplog.text) == (not change)
    assert ("starting afresh" in caplog.text) == bool(change)


def test_another_training_version_starts_afresh(tmp_path, caplog, monkeypatch):
    fit(tmp_path, epochs=1)
    monkeypatch.setattr(settings, "TRAINING_VERSION", settings.TRAINING_VERSION + 1)
    with caplog.at_level(logging.INFO):
        fit(tmp_path, epochs=1)
    assert "starting afresh" in caplog.text


@pytest.mark.parametrize("damage", ["cut off", "empty", "flipped bit"])
def test_a_damaged_checkpoint_falls_back_to_the_one_before(tmp_path, damage):
    checkpoints = Checkpoints(tmp_path, "key", 0)
    for step in (8, 9, 10):
        checkpoints.save(step, {"step": step, "weights": torch.zeros(10_000)})
    _, newest = sorted(tmp_path.iterdir())
    content = bytearray(newest.read_bytes())
    content[len(content) // 2] ^= 1
    newest.write_bytes({"cut off": newest.read_bytes()[:-50], "empty": b""}.get(damage, content))
    assert checkpoints.latest()["step"] == 9


def test_a_checkpoint_of_a_later_format_is_refused(tmp_path):
    checkpoints = Checkpoints(tmp_path, "key", 0)
    checkpoints.save(1, {"version": 9})
    with pytest.raises(BalustradeError, match="format version 9"):
        checkpoints.latest()


def test_a_diverged_run_saves_nothing_that_is_not_finite(tmp_path):
    with pytest.raises(BalustradeError, match="diverged"):
        fit(tmp_path, learning_rate=1e30)
    assert not (tmp_path / "model").exists()
    for path in tmp_path.glob("checkpoints/*.pt"):
        assert all(each.isfinite().all() for each in torch.load(path)["weights"].values())
