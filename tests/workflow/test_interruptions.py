"""Runs that meet each other, that are killed, or whose files change under them."""

import json
import os
import signal
import subprocess

import pytest

from helpers.cluster import wait_for
from helpers.projects import TWO_LANGUAGES, Project

pytestmark = pytest.mark.long

# The parser waits for the file `go`.
WAITING = "touch started; until [ -e go ]; do sleep 0.1; done; sed 's/.*/(S &)/'"
CHANGES = {"references": {"de": {"source": "command", "command": WAITING, "path": None}}}
TREES = "results/tiny/references/command/de.jsonl"


def start(project, **options):
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(project.command(TREES), cwd=project.folder, **streams, **options)
    wait_for(lambda: (project.folder / "started").exists() or process.poll() is not None, 300)
    return process


def test_a_second_run_is_refused_and_a_killed_one_leaves_no_lock(copied):
    copied.changes = copied.changes | CHANGES
    with start(copied, start_new_session=True) as first:
        try:
            second = copied.run(TREES)
        finally:
            os.killpg(first.pid, signal.SIGKILL)
    assert second.returncode == 1 and "another run is at work there" in second.stdout
    (copied.folder / "go").touch()
    copied.finish(TREES)
    assert len((copied.folder / TREES).read_text().splitlines()) == 5


def test_no_record_vouches_for_code_that_was_edited_while_its_job_ran(copied, checkout):
    copied.changes = copied.changes | CHANGES
    line = copied.command(TREES, root=checkout["root"])
    with subprocess.Popen(line, cwd=copied.folder, env=os.environ | checkout["environment"]) as run:
        wait_for(lambda: (copied.folder / "started").exists() or run.poll() is not None, 300)
        code = checkout["root"] / "src/balustrade/treebanks/command_parser.py"
        code.write_text(code.read_text())  # as if it was edited, and the edit taken back
        (copied.folder / "go").touch()
    assert run.returncode == 0
    record = json.loads((copied.results / "provenance/jobs/parse_command.de.json").read_text())
    assert record["parameters"]["code"] is None
    assert [*copied.planned(TREES, **checkout)] == ["parse_command.de"]


def test_braces_in_a_path_are_text_and_old_results_never_pass_for_a_missing_input(tmp_path, write):
    trees = "results/tiny/references/treebank/de.jsonl"
    project = Project(tmp_path, TWO_LANGUAGES)
    for word, folder in ("one", "{lr}"), ("two", "<best>"):
        write(f"{folder}/{{name}}.mrg", f"(S {word} word)")
        changes = {"references": {"de": {"path": folder}}}
        project.finish(trees, changes=changes)
        assert word in (tmp_path / trees).read_text()
    (tmp_path / "<best>/{name}.mrg").unlink()
    done = project.run(trees, changes=changes)
    assert done.returncode == 1 and "`references.de.path`" in done.stdout
