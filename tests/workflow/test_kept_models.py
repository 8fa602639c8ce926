"""A seeded walk through settings, kills and Snakemake's flags, in which no model may be lost."""

import os
import random
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest

from balustrade.support.files import sha256
from helpers.cluster import wait_for
from helpers.projects import HARDENED, ONE_TREEBANK, TABLES, Project

pytestmark = pytest.mark.long

MODEL = "results/tiny/models/de-en"
QUICK = ONE_TREEBANK | HARDENED | {"training": {"epochs": 0.2}}
FLAGS = [
    ["--notemp"],
    ["--forcerun", "train"],
    ["--delete-all-output"],
    ["--no-hooks", "--keep-incomplete"],
    ["--touch"],
]
# Snakemake alone, so that its training goes on to the end; or the two together.
KILLS = [os.kill, os.killpg]


def weights(project, place="**"):
    return {*map(sha256, project.results.glob(f"{place}/de-en/model.pt"))}


def has_ended(group):
    """Whether every process of the group is gone, or only waits to be reaped."""
    for process in psutil.process_iter(["status"]):
        with suppress(ProcessLookupError):
            if os.getpgid(process.pid) == group and process.info["status"] != "zombie":
                return False
    return True


def kill_during_training(project, kill, changes):
    log = project.results / "logs/train.de-en.log"
    log.unlink(missing_ok=True)
    command = project.command(MODEL, changes=changes)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=project.folder, start_new_session=True, **quiet) as run:
        wait_for(lambda: log.exists() or run.poll() is not None, 300)
        assert run.poll() is None
        kill(run.pid, signal.SIGKILL)
    wait_for(lambda: has_ended(run.pid), 300)


def test_every_finished_model_stays_and_the_tables_are_those_of_a_clean_run(tmp_path_factory):
    project, generator = Project(tmp_path_factory.mktemp("walk"), QUICK), random.Random(0)
    events = FLAGS + KILLS
    generator.shuffle(events)
    project.finish(MODEL)
    finished = weights(project, "models")
    for number, event in enumerate(events):
        changes = {"training": {"pairs": {"de-en": {"epochs": 0.3 + number / 10}}}}
        if event in KILLS:
            kill_during_training(project, event, changes)
        else:
            project.run(MODEL, *event, changes=changes)
        finished |= weights(project, "models")
        assert finished <= weights(project, "earlier/*"), events[: number + 1]
    assert len(finished) >= 5

    clean = Project(tmp_path_factory.mktemp("clean"), QUICK)
    for each in project, clean:
        each.finish(TABLES)
    assert finished <= weights(project, "earlier/*")
    assert weights(project, "models") == weights(clean, "models")
    for name in "trees", "bleu":
        assert project.table(name).equals(clean.table(name))
