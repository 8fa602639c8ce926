"""What a job needs that changes no result: its log, and its machine. How a run ends."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from balustrade.errors import BalustradeError, NoTwinError, StoppedError, cause
from balustrade.experiment.fingerprint import PACKAGE
from balustrade.files import StrPath
from balustrade.garbage import rare_collections

ERROR = "error: "
DONE = "done, with "
REFUSED = "the job is not tried again, since it would fail in the same way"
# The variable that holds the folder of the library that planned the run.
_PLANNING_LIBRARY = "BALUSTRADE_PACKAGE"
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


@contextmanager
def logged(path: StrPath) -> Iterator[None]:
    """Send the library's messages to a job's log and to the terminal, and a failure to the log."""
    log = logging.getLogger("balustrade")
    terminal = logging.StreamHandler()
    # A variant's log is results/NAME/sweep/VARIANT/logs/JOB.log.
    title = " ".join([*Path(path).parts[3:-2], Path(path).stem])
    terminal.setFormatter(logging.Formatter(f"[{title}] %(message)s"))
    log.handlers = [logging.FileHandler(path, "w", encoding="utf-8"), terminal]
    log.setLevel(logging.INFO)
    try:
        _check_plan()
        with rare_collections():
            yield
        log.removeHandler(terminal)
        loaded = (sys.modules[name] for name in ["balustrade", *LIBRARIES] if name in sys.modules)
        log.info("%s%s", DONE, ", ".join(f"{m.__name__} {m.__version__}" for m in loaded))
    except Exception as error:
        log.removeHandler(terminal)  # `failures` shows it once, after Snakemake's own report
        if isinstance(error, BalustradeError):
            if not isinstance(error, StoppedError | OSError):
                log.error(REFUSED)
            log.error("%s%s", ERROR, error)
        elif isinstance(error, OSError):
            log.error("%s%s: %s", ERROR, error.filename or path, cause(error))
        else:
            log.exception("%sunexpected %s", ERROR, type(error).__name__)
        sys.exit(1)


@contextmanager
def empty_if_no_twin(job: Any) -> Iterator[None]:
    """Leave a job's outputs empty if it is of a context-free twin that cannot be made."""
    try:
        yield
    except NoTwinError as error:
        logging.getLogger(__name__).warning("%s", error)
        for path in job.output:
            make = Path.mkdir if path == job.output.get("parsers") else Path.touch
            make(Path(path))


def announce_plan(config_name: str, submitting: bool) -> None:
    """Leave in the environment what a job needs to check that it runs as it was planned.

    A job on a cluster reads the config again, and is not the `submitting` process.
    """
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


def _log_lines(path: StrPath) -> list[str]:
    if not Path(path).is_file():
        return []
    return Path(path).read_text(encoding="utf-8", errors="replace").splitlines()


def was_refused(log: StrPath) -> bool:
    """Tell from its log whether a job failed on its input or its settings."""
    return REFUSED in _log_lines(log)


def libraries_used(log: StrPath) -> dict[str, str]:
    """Return the versions that the log of a finished job names."""
    for line in reversed(_log_lines(log)):
        if line.startswith(DONE):
            pairs = (each.partition(" ") for each in line.removeprefix(DONE).split(", "))
            return {name: version for name, _, version in pairs}
    return {}


def failures(folders: Iterable[str], since: float) -> str:
    """Return the errors that these runs have logged since a time. Those alike count once."""
    found: dict[str, str] = {}
    for path in sorted(log for folder in folders for log in Path(folder).glob("logs/*.log")):
        if path.stat().st_mtime >= since:
            text = "\n" + path.read_text(encoding="utf-8", errors="replace")
            if message := text.partition(f"\n{ERROR}")[2].strip():
                found.setdefault(message.splitlines()[0], f"\n{ERROR}{message}\n(from {path})")
    return "\n".join(found.values())


def closing_words(folder: str, current: bool = True) -> str:
    """Return Table 2, the answers and where the rest is, if there is a `current` report."""
    if not current or not Path(folder, "report/index.html").exists():
        return f"The results so far are in {folder}/."
    answers = Path(folder, "summary.md").read_text(encoding="utf-8").partition("\n\n")[0]
    table = Path(folder, "tables/trees.md").read_text(encoding="utf-8")
    return (
        f"\n{table}\n{answers}\n\n"
        f"The tables are in {folder}/tables/, as TSV, Markdown and LaTeX.\n"
        f"{folder}/report/index.html has them all, with the figures and the explorers."
    )
