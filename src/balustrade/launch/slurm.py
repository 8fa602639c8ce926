"""Mends Snakemake's SLURM plugin, which would hang or give up on a real cluster.

It waits for ever for a job that was pre-empted, or that has vanished. While the controller is down,
it forgets the jobs that it was watching, and spends each new job's retries within minutes.
"""

import inspect
import logging
import subprocess
import threading
from collections.abc import AsyncIterator, Callable
from typing import Any

log = logging.getLogger(__name__)

# The resources that send a job to another cluster.
_CLUSTER_KEYS = "cluster", "clusters", "slurm_cluster"
# While the controller is down, a submission asks so often, with pauses of so many seconds.
ASKS, PAUSE_SECONDS = 60, 5


def mend_executor(executor: Any) -> None:
    """Change the plugin's class `Executor`."""
    if not inspect.isasyncgenfunction(getattr(executor, "check_active_jobs", None)):
        log.warning("with this SLURM plugin, a run may wait for ever for a job that was pre-empted")
        return
    _watch_every_job(executor)
    _submit_patiently(executor)


def _watch_every_job(executor: Any) -> None:
    """Watch a job until its end is reported, and fail it once it has left the queue."""
    check = executor.check_active_jobs
    ended: set[str] = set()
    missed: set[str] = set()

    def noting_the_end(report: Callable[..., None]) -> Callable[..., None]:
        def noted(self: Any, job: Any, *arguments: Any, **options: Any) -> None:
            ended.add(job.external_jobid)
            report(self, job, *arguments, **options)

        return noted

    async def check_active_jobs(self: Any, active_jobs: list[Any]) -> AsyncIterator[Any]:
        if any(map(_is_elsewhere, active_jobs)):  # the plugin's squeue sees only this cluster
            self.workflow.executor_settings.status_command = "sacct"
        ended.clear()
        # If the plugin gets no answer, it neither yields a job nor reports it.
        unfinished = {job.external_jobid async for job in check(self, active_jobs)}
        queue = _queue() if unfinished else None
        for job in active_jobs:
            if (name := job.external_jobid) in ended:
                continue
            if queue is None or name in queue or _is_elsewhere(job):
                missed.discard(name)
            elif name in missed:  # the first time, it may just have ended well
                self.report_job_error(job, msg=f"SLURM job {name} has left the queue. ")
                continue
            else:
                missed.add(name)
            yield job

    executor.report_job_success = noting_the_end(executor.report_job_success)
    executor.report_job_error = noting_the_end(executor.report_job_error)
    executor.check_active_jobs = check_active_jobs


def _submit_patiently(executor: Any) -> None:
    """Hold a job back while the controller is down. The plugin submits from its own threads."""
    submit, shut_down, stopping = executor.run_job, executor.shutdown, threading.Event()

    def run_job(self: Any, job: Any) -> None:
        for asked in range(ASKS):
            if _queue() is not None:
                break
            if not asked:
                log.warning("SLURM does not answer, so the job %s waits", job.name)
            if stopping.wait(PAUSE_SECONDS):
                return
        submit(self, job)

    def shutdown(self: Any) -> None:
        stopping.set()
        shut_down(self)

    executor.run_job, executor.shutdown = run_job, shutdown


def _is_elsewhere(job: Any) -> bool:
    return any(map(job.job.resources.get, _CLUSTER_KEYS))


def _queue() -> set[str] | None:
    """Return the user's jobs, or None if SLURM does not answer."""
    command = ["squeue", "--me", "--all", "--array", "--noheader", "--format=%i"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    except (subprocess.SubprocessError, OSError):
        return None
    return set(answer.stdout.split())
