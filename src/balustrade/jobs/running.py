"""What every job does around its work: its log, its record and its stamp."""

import getpass
import hashlib
import logging
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from balustrade.jobs import provenance
from balustrade.jobs.logs import logged
from balustrade.jobs.records import Record, as_recorded, record_file
from balustrade.planning.checksums import content_of
from balustrade.planning.fingerprint import PACKAGE
from balustrade.planning.stamps import NOW, Stamp
from balustrade.support.errors import BalustradeError, NoTwinError
from balustrade.support.files import StrPath, file_lock
from balustrade.support.garbage_collector import rare_collections

log = logging.getLogger(__name__)

# The variables that hold the folder of the library that planned the run, and the time of that.
_PLANNING_LIBRARY, _PLANNED_AT = "BALUSTRADE_PACKAGE", "BALUSTRADE_PLANNED_AT"
# The variables that name the configs with which the run began, and one that a job found instead.
_PLANNED_CONFIGS, _OTHER_CONFIG = "BALUSTRADE_CONFIGS", "BALUSTRADE_OTHER_CONFIG"
# The key in Snakemake's config that holds each run's whole config, by its wildcard `variant`.
RUNS = "runs"
# A job may run in another environment than Snakemake, so its log names the versions that it used.
LIBRARIES = [
    "h5py",
    "matplotlib",
    "numba",
    "numpy",
    "pandas",
    "sacrebleu",
    "sacremoses",
    "sentencepiece",
    "stanza",
    "torch",
    "transformers",
]


def machine_setting(job: Any, key: str) -> Any:
    """Return `device`, `downloads` or `checkpoint_minutes`, for a script's `snakemake` object.

    They are not among a rule's parameters, since changing them must run nothing again.
    """
    return job.config[RUNS][job.wildcards.variant][key]


@dataclass
class Work:
    taken_over: dict[str, str] | None = None
    """Set by a job that took its outputs over from an earlier run: that run's libraries."""


@contextmanager
def running(job: Any) -> Iterator[Work]:
    """Wrap all of a script's work in this. `job` is its `snakemake` object."""
    stamp, settings, work = job.params.get("stamp"), job.params.get("settings", {}), Work()
    with _alone(job.log[0]), logged(job.log[0]), rare_collections():
        _check_plan()
        # The other jobs read the run's own copy of the trees, and need not count them again.
        logging.getLogger("balustrade.sizes").disabled = job.rule != "read_treebank"
        provenance.begin(job.config[RUNS][""])
        if stamp:
            Path(stamp.file).unlink(missing_ok=True)
        users_files = stamp.users_files if stamp else ()
        inputs = {path: content_of(path) for path in [*job.input, *users_files] if path != NOW}
        try:
            yield work
        except NoTwinError as error:
            log.warning("%s", error)
            _leave_empty(job)
        if stamp and (edited := _edited_since_planning(stamp, settings)):
            log.warning("%s was edited during the run, so the next one does this job again", edited)
            stamp = None
        loaded = (sys.modules[name] for name in ["balustrade", *LIBRARIES] if name in sys.modules)
        libraries = {module.__name__: str(module.__version__) for module in loaded}
        Record(
            rule=job.rule,
            config=provenance.config_name(job.config[RUNS][""]),
            parameters={"settings": as_recorded(settings), "code": stamp and stamp.code},
            # Snakemake names a conda environment by its hash, and keeps its file beside it.
            environment=Path(sys.prefix).name if Path(f"{sys.prefix}.yaml").exists() else None,
            device=machine_setting(job, "device"),
            touched=work.taken_over is not None,
            libraries=libraries if work.taken_over is None else work.taken_over,
            inputs=inputs,
            outputs={path: content_of(path) for path in job.output},
        ).write(record_file(job.log[0]))
        if stamp:
            stamp.write(job.output)
        log.debug("done, with %s", ", ".join(map(" ".join, libraries.items())))


def _alone(log_file: str) -> AbstractContextManager[bool]:
    """Wait for this same job of an earlier run, which goes on if only Snakemake was killed."""
    name = hashlib.sha256(os.fsencode(Path(log_file).resolve())).hexdigest()[:16]
    return file_lock(Path(tempfile.gettempdir(), f"balustrade-jobs-{getpass.getuser()}", name))


def _leave_empty(job: Any) -> None:
    """The outputs of a context-free twin that cannot be made are there, but empty."""
    for path in job.output:
        make = Path.mkdir if path == job.output.get("parsers") else Path.touch
        make(Path(path))


def _edited_since_planning(stamp: Stamp, settings: dict[str, Any]) -> StrPath | None:
    """Return a file that the stamp covers, if the job may have read another version of it."""
    plugins = (sys.modules.get(name.partition(":")[0]) for name in settings.get("users_code", ()))
    users_code = [module.__file__ for module in plugins if module and module.__file__]
    covered: list[StrPath] = [*stamp.users_files, *stamp.code_files, *users_code]
    planned = float(os.environ[_PLANNED_AT])
    return next((path for path in covered if Path(path).stat().st_ctime > planned), None)


def announce_plan(config_name: str, submitting: bool, started: float) -> None:
    """Leave in the environment what a job needs to check that it runs as it was planned.

    A job on a cluster reads the config again, and is not the `submitting` process.
    """
    os.environ[_PLANNED_AT] = str(started)
    planned = os.environ.get(_PLANNED_CONFIGS, "").split()
    if submitting:
        os.environ[_PLANNED_CONFIGS] = " ".join([*planned, config_name])
        os.environ[_PLANNING_LIBRARY] = str(PACKAGE)
    elif planned and config_name not in planned:
        os.environ[_OTHER_CONFIG] = config_name


def _check_plan() -> None:
    """Refuse to run with another config or other code than the job's record will name."""
    if _OTHER_CONFIG in os.environ:
        raise BalustradeError("the config has changed since the run began. Start the run again.")
    own = PACKAGE.resolve()
    planning = Path(os.environ.get(_PLANNING_LIBRARY, own)).resolve()
    if own != planning:
        raise BalustradeError(
            f"the run was planned with the balustrade in {planning}, but its jobs import the one "
            f"in {own}. Uninstall one of the two."
        )
