"""The SLURM plugin's own checks of its jobs, mended, against commands that only pretend."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
from snakemake_executor_plugin_slurm import Executor

from balustrade.pipeline import launch

# A test that loads the Snakefile in this process patches the plugin's own class.
UNPATCHED_CHECK = Executor.check_active_jobs


@pytest.fixture
def answer(write, monkeypatch, tmp_path):
    """Set what a command does. At first, all of SLURM's fail."""
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    def set_answer(program, script):
        write(program, f"#!/bin/sh\n{script}\n").chmod(0o755)

    for program in "squeue", "sacct", "scontrol":
        set_answer(program, "exit 1")
    return set_answer


@pytest.fixture
def executor(answer):
    class Mended(Executor):
        check_active_jobs = UNPATCHED_CHECK

        def __init__(self):
            self.workflow, self.logger, self.events = MagicMock(), MagicMock(), []
            self.workflow.executor_settings = SimpleNamespace(
                status_command="squeue", status_attempts=2, keep_successful_logs=True
            )
            self.run_uuid, self.status_rate_limiter = "run", nullcontext()
            self._status_query_failures = self._status_query_calls = 0
            self._status_query_total_seconds = self._status_query_max_seconds = 0
            self._status_query_min_seconds, self._status_query_cycle_rows = None, []
            self.next_seconds_between_status_checks = 1

        def report_job_success(self, job):
            self.events.append("ended")

        def report_job_error(self, job, msg):
            self.events.append(msg.strip())

        def run_job(self, job):
            self.events.append("submitted")

        def shutdown(self):
            pass

    launch.patch_slurm_executor(Mended)
    return Mended()


def watched(executor, rounds, **resources):
    """Whether job 7 is still watched after so many checks."""

    async def check(jobs):
        return [job async for job in executor.check_active_jobs(jobs)]

    jobs = [SimpleNamespace(external_jobid="7", job=SimpleNamespace(resources=resources), aux={})]
    with ThreadPoolExecutor(1) as thread:  # after a browser's test, this one has an event loop
        for _ in range(rounds):
            jobs = thread.submit(asyncio.run, check(jobs)).result()
    return bool(jobs)


def test_a_job_is_watched_while_squeue_fails_and_ends_once(executor, answer):
    assert watched(executor, 3) and executor.events == []
    answer("scontrol", "echo MinJobAge = 300")
    answer("squeue", "echo '7|COMPLETED'")
    assert not watched(executor, 3) and executor.events == ["ended"]


@pytest.mark.parametrize("key", [None, "cluster", "clusters", "slurm_cluster"])
def test_a_job_that_is_not_in_the_queue_is_lost_unless_on_another_cluster(executor, answer, key):
    answer("scontrol", "echo MinJobAge = 300")
    answer("squeue", "true")
    answer("sacct", "echo '7|RUNNING'")
    if key is None:
        assert not watched(executor, 3)
        assert executor.events == ["SLURM job 7 has left the queue."]
    else:
        assert watched(executor, 3, **{key: "other"})
        answer("sacct", "echo '7|COMPLETED'")
        assert not watched(executor, 1, **{key: "other"}) and executor.events == ["ended"]


def test_a_submission_waits_for_the_controller_but_not_past_the_runs_end(
    executor, answer, monkeypatch, tmp_path
):
    monkeypatch.setattr(launch, "PAUSE_SECONDS", 0)
    asked = tmp_path / "asked"
    answer("squeue", f"echo >> {asked}; [ $(wc -l < {asked}) = 3 ]")
    executor.run_job(SimpleNamespace(name="train"))
    assert (asked.read_text().count("\n"), executor.events) == (3, ["submitted"])
    executor.shutdown()
    executor.run_job(SimpleNamespace(name="train"))
    assert executor.events == ["submitted"]
