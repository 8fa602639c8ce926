"""Chooses where torch runs, and gives concurrent jobs on one machine different GPUs."""

import getpass
import logging
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from balustrade.support.errors import BalustradeError, check_choice, first_line

log = logging.getLogger(__name__)

CPU = torch.device("cpu")
# `spread` is `auto` with a device map: a pretrained model may fill all GPUs, then RAM, then disk.
DEVICES = "auto", "cpu", "cuda", "mps", "spread"
RETRY_SECONDS = 0.5
_ADVICE = (
    "`nvidia-smi` shows the card, its driver, and whether it is busy. For a driver before 580 or a "
    "card as old as a V100, install torch 2.13.0 for CUDA 12.6, with the command from "
    "https://pytorch.org/get-started/previous-versions/ (we have not tried that build). "
    "Or set `device: cpu`."
)


class _UnusableGpuError(Exception):
    """torch counts a card that the driver, or its own build, cannot use."""


@contextmanager
def torch_threads(threads: int) -> Iterator[None]:
    """Run torch on so many threads, and then on as many as before: they change its rounding."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def claim_device(wanted: str, threads: int) -> Iterator[torch.device]:
    """Yield the CPU, or a GPU that is this job's alone. `wanted` is one of `DEVICES`."""
    check_choice("device", wanted, DEVICES)
    with torch_threads(threads), _device("auto" if wanted == "spread" else wanted) as device:
        yield device


@contextmanager
def _device(wanted: str) -> Iterator[torch.device]:
    if wanted == "mps":
        if not torch.backends.mps.is_available():
            raise BalustradeError(
                f"`device` is mps, but torch {torch.__version__} finds no Apple GPU"
            )
        yield torch.device("mps")
        return
    granted = os.environ.get("CUDA_VISIBLE_DEVICES", "") not in ("", "NoDevFiles", "-1")
    in_slurm = "SLURM_JOB_ID" in os.environ
    # Some clusters let a job see GPUs that it was not given.
    count = 0 if wanted == "cpu" or (in_slurm and not granted) else torch.cuda.device_count()
    problem = f"torch {torch.__version__} finds no GPU for this job"
    with ExitStack() as claim:
        gpu = None
        try:
            gpu = _claim_working_gpu(count, claim) if count else None
        except _UnusableGpuError as error:
            problem = f"torch {torch.__version__} cannot use this job's GPU ({error})"
        if gpu is None and wanted == "cuda":
            raise BalustradeError(f"`device` is cuda, but {problem}. {_ADVICE}")
        if gpu is None and wanted == "auto" and granted and (in_slurm or count):
            raise BalustradeError(f"this job was given a GPU, but {problem}. {_ADVICE}")
        if gpu is None and count:
            log.warning("%s: using the CPU. %s", problem, _ADVICE)
        yield gpu or CPU


def _claim_working_gpu(count: int, claim: ExitStack) -> torch.device:
    """Return a GPU that can compute. It is this job's until `claim` closes."""
    with _cuda_errors():
        untried = {str(torch.cuda.get_device_properties(i).uuid): i for i in range(count)}
    folder = Path(tempfile.gettempdir(), f"balustrade-gpus-{getpass.getuser()}")
    while True:
        names = list(untried)
        index = untried.pop(names[claim.enter_context(claim_one(names, folder))])
        try:
            with _cuda_errors():
                claim.enter_context(torch.cuda.device(index))
                ones = torch.ones(8, 8, device=torch.device("cuda", index))
                (ones @ ones).sum().item()  # a card reports a failure only when it is waited for
        except _UnusableGpuError as error:
            claim.close()
            if not untried:
                raise
            log.warning("GPU %d cannot be used (%s): trying another", index, error)
        else:
            log.info("on GPU %d, %s", index, torch.cuda.get_device_name(index))
            return torch.device("cuda", index)


@contextmanager
def _cuda_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # CUDA's failures to start share no base class
        raise _UnusableGpuError(first_line(error)) from None


@contextmanager
def claim_one(names: Sequence[str], folder: Path) -> Iterator[int]:
    """Yield the index of a name that no other process holds, once there is one.

    A claim is a file lock, so it ends with its process however that dies. A thread may claim
    again what it holds: a parser of two models would otherwise wait for itself.
    """
    folder.mkdir(parents=True, exist_ok=True)
    locks = [FileLock(folder / f"{name}.lock", is_singleton=True) for name in names]
    if (index := _try_each(locks)) is None:
        log.info("waiting for a free GPU")
    while index is None:
        time.sleep(RETRY_SECONDS)
        index = _try_each(locks)
    try:
        yield index
    finally:
        locks[index].release()


def _try_each(locks: Sequence[FileLock]) -> int | None:
    for index, lock in enumerate(locks):
        with suppress(Timeout):
            lock.acquire(blocking=False)
            return index
    return None
