"""What every job does around its work: its log, its record and its stamp."""

import getpass
import hashlib
import logging
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from balustrade.pipeline.provenance import (
    Record,
    Settings,
    as_recorded,
    config_name,
    mark_mixed,
    mixed_file,
    record_file,
)
from balustrade.pipeline.stamps import NOW, PACKAGE, Stamp, content_of
from balustrade.support.errors import BalustradeError, NoTwinError, cause
from balustrade.support.files import StrPath, file_lock
from balustrade.support.startup import rare_collections

log = logging.getLogger(__name__)

# The variables that hold the folder of the library that planned the run, and the time of that.
_PLANNING_LIBRARY, _PLANNED_AT = "BALUSTRADE_PACKAGE", "BALUSTRADE_PLANNED_AT"
# The variables that name the configs with which the run began, and one that a job found instead.
_PLANNED_CONFIGS, _OTHER_CONFIG = "BALUSTRADE_CONFIGS", "BALUSTRADE_OTHER_CONFIG"
# The key in Snakemake's config that holds each variant's whole config, by the wildcard `variant`.
VARIANTS = "variants"
ERROR = "error: "
# The file in a results folder with what a run prints at its end.
BRIEF = "brief.txt"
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


@dataclass
class Work:
    reused: dict[str, str] | None = None
    """Set by a job that reused an earlier run's outputs: the versions of that run's libraries."""


@contextmanager
def running(job: Any) -> Iterator[Work]:
    """Wrap all of a script's work in this. `job` is its `snakemake` object."""
    stamp, work = job.params.get("stamp"), Work()
    settings, users_files = (stamp.job.settings, stamp.job.users_files) if stamp else ({}, ())
    with _alone(job.log[0]), logged(job.log[0]), rare_collections():
        _check_plan()
        # The other jobs read the run's own copy of the trees, and need not count them again.
        logging.getLogger("balustrade.sizes").disabled = job.rule != "read_treebank"
        mark_mixed(job.config[VARIANTS][""])
        if stamp:
            Path(stamp.file).unlink(missing_ok=True)
        inputs = {path: content_of(path) for path in [*job.input, *users_files] if path != NOW}
        try:
            yield work
        except NoTwinError as error:
            log.warning("%s", error)
            _leave_empty(job)
        if stamp and (edited := _edited_since_planning(stamp)):
            log.warning("%s was edited during the run, so the next one does this job again", edited)
            stamp = None
        loaded = (sys.modules[name] for name in ["balustrade", *LIBRARIES] if name in sys.modules)
        libraries = {module.__name__: str(module.__version__) for module in loaded}
        Record(
            rule=job.rule,
            config=config_name(job.config[VARIANTS][""]),
            parameters={"settings": as_recorded(settings), "code": stamp and stamp.code},
            # Snakemake names a conda environment by its hash, and keeps its file beside it.
            environment=Path(sys.prefix).name if Path(f"{sys.prefix}.yaml").exists() else None,
            device=job.config[VARIANTS][job.wildcards.variant]["device"],
            touched=work.reused is not None,
            libraries=libraries if work.reused is None else work.reused,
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


def _edited_since_planning(stamp: Stamp) -> StrPath | None:
    """Return a file that the stamp covers, if the job may have read another version of it."""
    names = stamp.job.settings.get("users_code", ())
    plugins = (sys.modules.get(name.partition(":")[0]) for name in names)
    users_code = [module.__file__ for module in plugins if module and module.__file__]
    covered: list[StrPath] = [*stamp.job.users_files, *stamp.code_files, *users_code]
    planned = float(os.environ[_PLANNED_AT])
    return next((path for path in covered if Path(path).stat().st_ctime > planned), None)


def announce_plan(config: Settings, submitting: bool, started: float) -> None:
    """Leave in the environment what a job needs to check that it runs as it was planned.

    A job on a cluster reads the config again, and is not the `submitting` process.
    """
    name = config_name(config)
    os.environ[_PLANNED_AT] = str(started)
    planned = os.environ.get(_PLANNED_CONFIGS, "").split()
    if submitting:
        os.environ[_PLANNED_CONFIGS] = " ".join([*planned, name])
        os.environ[_PLANNING_LIBRARY] = str(PACKAGE)
    elif planned and name not in planned:
        os.environ[_OTHER_CONFIG] = name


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


@contextmanager
def logged(path: StrPath) -> Iterator[None]:
    """Send the library's messages to a job's log and to the terminal, and a failure to the log."""
    log = logging.getLogger("balustrade")
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    terminal.addFilter(lambda record: record.levelno < logging.ERROR)  # `failures` shows those
    # A variant's log is results/NAME/sweep/VARIANT/logs/JOB.log.
    title = " ".join([*Path(path).parts[3:-2], Path(path).stem])
    terminal.setFormatter(logging.Formatter(f"[{title}] %(message)s"))
    log.handlers = [logging.FileHandler(path, "w", encoding="utf-8"), terminal]
    log.setLevel(logging.DEBUG)
    try:
        yield
    except Exception as error:
        if isinstance(error, BalustradeError):
            log.error("%s%s", ERROR, error)
        elif isinstance(error, OSError):
            log.error("%s%s: %s", ERROR, error.filename or path, cause(error))
        else:
            log.exception("%sunexpected %s", ERROR, type(error).__name__)
        sys.exit(1)


def failures(folders: Iterable[str], since: float) -> str:
    """Return the errors that were logged in these folders since a time, each only once."""
    found: dict[str, str] = {}
    for path in sorted(log for folder in folders for log in Path(folder).glob("logs/*.log")):
        if path.stat().st_mtime >= since:
            text = "\n" + path.read_text(encoding="utf-8", errors="replace")
            if message := text.partition(f"\n{ERROR}")[2].strip():
                found.setdefault(message.splitlines()[0], f"\n{ERROR}{message}\n(from {path})")
    return "\n".join(found.values())


def final_message(folder: str) -> str:
    """Return the results in brief, and the page's path, if the report is current."""
    mixed, page, brief = mixed_file(folder), Path(folder, "report/index.html"), Path(folder, BRIEF)
    if mixed.exists() or not (page.exists() and brief.exists()):
        doubt = f" Some may be out of date: see {mixed}." if mixed.exists() else ""
        return f"The results so far are in {folder}/.{doubt}"
    return f"\n{brief.read_text(encoding='utf-8')}\nThe report is {page}"
