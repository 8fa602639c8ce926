"""Starts the installed workflow, in any folder or on SLURM, and keeps a second run out."""

import inspect
import logging
import os
import re
import runpy
import signal
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import yaml

from balustrade.pipeline.stamps import PACKAGE
from balustrade.support.errors import BalustradeError, check_choice
from balustrade.support.files import file_lock, write_lines
from balustrade.support.startup import rare_collections
from balustrade.support.text import read_lines

log = logging.getLogger(__name__)

CONFIG = Path("config.yaml")
PROFILE = Path("profiles/slurm/config.yaml")
PRESETS = "demo", "paper", "pretrained", "reproduce", "small"

_SETS_CORES = re.compile(r"--(cores|jobs|profile|executor)(=.*)?|-[a-zA-Z]*[cj](\d+|all)?")
_SHIPPED = re.compile(r"(--[\w-]+=)?(config/\w+\.yaml|profiles/slurm)/?")

# The resources that send a job to another cluster.
_CLUSTER_KEYS = "cluster", "clusters", "slurm_cluster"
# While the controller is down, a submission asks so often, with pauses of so many seconds.
ASKS, PAUSE_SECONDS = 60, 5
# This variable tells the Snakefile that `report` started the run, and prints its own last words.
FOR_REPORT = "BALUSTRADE_FOR_REPORT"


def snakefile() -> str:
    """Return the path of the workflow's Snakefile, for `module` in a Snakefile of your own."""
    return str(_root() / "Snakefile")


def _root() -> Path:
    """Return the folder with the Snakefile: inside the package for a wheel, or else the clone."""
    return PACKAGE / "_workflow" if (PACKAGE / "_workflow").is_dir() else PACKAGE.parents[1]


def write_config(preset: str, slurm: bool) -> list[Path]:
    """Copy a preset, and the SLURM profile if it is wanted, to the current folder."""
    check_choice("preset", preset, PRESETS)
    paths = [CONFIG, PROFILE] if slurm else [CONFIG]
    if taken := [path for path in paths if path.exists()]:
        raise BalustradeError(f"{taken[0]}: exists already; move it away to start again")
    header = [
        "# Edit this, and start it with `balustrade run`. A key that you remove keeps its default.",
        f"# Every key is explained in {_root() / 'config/README.md'}",
    ]
    write_lines(CONFIG, [*header, *_preset_lines(preset)])
    if slurm:
        write_lines(PROFILE, read_lines(_root() / PROFILE))
    return paths


def _preset_lines(preset: str) -> Iterable[str]:
    """Return a preset without its heading. For `demo`, return every key, with its translators.

    The demo's vocabulary sizes are the defaults. They stay unset, to shrink for a small corpus.
    """
    from balustrade.pipeline.config import Config  # slow to import
    from balustrade.pipeline.loading import commented_yaml

    lines = list(read_lines(_root() / f"config/{preset}.yaml"))
    if preset != "demo":
        return lines[lines.index("") :]
    demo = yaml.safe_load("\n".join(lines))
    return commented_yaml(Config(model=demo["model"], training=demo["training"]))


def snakemake_command(options: Sequence[str]) -> list[str]:
    """Return the command. It has all cores and the folder's config.yaml, unless told otherwise."""
    command = [sys.executable, "-m", "snakemake"]
    if CONFIG.is_file() and not any(option.startswith("--configfile") for option in options):
        command += ["--configfile", str(CONFIG)]
    if not any(map(_SETS_CORES.fullmatch, options)):
        command += ["--cores", "all"]
    return [*command, "--snakefile", snakefile(), *map(_own_or_shipped, options)]


def _own_or_shipped(option: str) -> str:
    """`config/paper.yaml` and the like mean the installed ones, unless the folder has its own."""
    match = _SHIPPED.fullmatch(option)
    if match and not Path(match[2]).exists() and (_root() / match[2]).exists():
        return f"{match[1] or ''}{_root() / match[2]}"
    return option


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep a second run out of a folder. Unlike Snakemake's lock, this ends with its process."""
    with ExitStack() as stack:
        try:
            held = stack.enter_context(file_lock(folder / ".lock", wait=False))
        except BlockingIOError:
            raise BalustradeError(
                f"{folder}: another run is at work there. "
                "Wait for it to end, or use another folder."
            ) from None
        if not held:
            log.warning("%s: its file system has no locks, so start no second run there", folder)
        yield


def patch_slurm_executor(executor: Any) -> None:
    """Patch the class `Executor` of Snakemake's SLURM plugin, which would hang or give up.

    It waits for ever for a job that was pre-empted, or that has vanished. While the controller is
    down, it forgets the jobs that it was watching, and spends each new job's retries in minutes.
    """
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


def _die_with_the_parent() -> None:
    """Kill our process group once standard input closes, as it does when the parent dies."""
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":  # how `report` starts Snakemake
    os.environ[FOR_REPORT] = "1"
    threading.Thread(target=_die_with_the_parent, daemon=True).start()
    with rare_collections():
        runpy.run_module("snakemake", run_name="__main__", alter_sys=True)
