"""Snakemake's SLURM plugin waits for ever for a job that was pre-empted, or that has vanished."""

import inspect
import logging
import subprocess
from collections.abc import AsyncIterator
from typing import Any

log = logging.getLogger(__name__)


def fail_lost_jobs(executor: Any) -> None:
    """Have the plugin's `Executor` fail a job that it waits for, once that has left the queue."""
    check = getattr(executor, "check_active_jobs", None)
    if not inspect.isasyncgenfunction(check):
        log.warning("with this SLURM plugin, a run may wait for ever for a job that was pre-empted")
        return
    missed: set[str] = set()

    async def check_active_jobs(self: Any, active_jobs: list[Any]) -> AsyncIterator[Any]:
        waited_for = [job async for job in check(self, active_jobs)]
        queue = _queue() if waited_for else None
        for job in waited_for:
            name = job.external_jobid
            # Another cluster's jobs are not in this queue.
            if queue is None or name in queue or job.job.resources.get("clusters"):
                missed.discard(name)
            elif name in missed:  # the first time, it may just have ended well
                self.report_job_error(job, msg=f"SLURM job {name} has left the queue. ")
                continue
            else:
                missed.add(name)
            yield job

    executor.check_active_jobs = check_active_jobs


def _queue() -> set[str] | None:
    command = ["squeue", "--me", "--all", "--array", "--noheader", "--format=%i"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    except subprocess.SubprocessError:  # the scheduler is busy, and will be asked again
        return None
    return set(answer.stdout.split())
