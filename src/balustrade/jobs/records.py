"""The record of a job: what went in, and what came out. docs/reruns.md describes its file."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from balustrade.planning.checksums import Content
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath, read_json, write_json

FORMAT = "balustrade-job"
VERSION = 1


@dataclass(frozen=True)
class Record:
    rule: str
    config: str
    """The name of the run's config, under provenance/configs/."""
    parameters: dict[str, Any]
    """The rule's `settings`, and the hash of its `code`."""
    environment: str | None
    device: str
    """What the config asked for."""
    touched: bool
    """Whether the job took its outputs over from an earlier run."""
    libraries: dict[str, str]
    inputs: dict[str, Content]
    outputs: dict[str, Content]

    def write(self, path: Path) -> None:
        write_json(path, {"format": FORMAT, "version": VERSION, **asdict(self)})


def record_file(log: StrPath) -> Path:
    return Path(log).parents[1] / "provenance/jobs" / f"{Path(log).stem}.json"


def read_record(path: Path) -> Record | None:
    """Return the record in a file. One that is missing or damaged vouches for nothing."""
    try:
        stored = read_json(path)
        if stored["version"] > VERSION:
            raise BalustradeError(f"{path}: is from a later balustrade; upgrade to go on with it")
        return TypeAdapter(Record).validate_python(stored)
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        return None


def as_recorded(settings: Mapping[str, object]) -> dict[str, Any]:
    """Return a job's settings as JSON can hold them."""
    return dict(to_jsonable_python(dict(settings), fallback=repr))
