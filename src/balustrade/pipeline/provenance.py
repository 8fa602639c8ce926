"""Writes `provenance/`: a record of each job, and a summary of what the results were made from."""

import hashlib
import json
import platform
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import yaml
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from balustrade.pipeline.stamps import Content
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath, read_json, write_json, write_lines

FORMAT = "balustrade-job"
VERSION = 1

SUMMARY = "config.yaml", "seeds.json", "versions.json", "inputs.json"
_MIXED_WORDS = [
    "The latest run has not brought all the results in line with its config and inputs.",
    "config.yaml, seeds.json, versions.json and inputs.json describe the last run that did.",
    "Each result's own record is in jobs/. A run to the end removes this file.",
]

# A whole config, as plain values.
Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Record:
    """What went into a job, and what came out."""

    rule: str
    config: str
    """The name of the run's config, under provenance/configs/."""
    parameters: dict[str, Any]
    """The rule's `settings`, and the hash of its `code`."""
    environment: str | None
    device: str
    """What the config asked for."""
    touched: bool
    """Whether the job reused the outputs of an earlier run."""
    libraries: dict[str, str]
    inputs: dict[str, Content]
    outputs: dict[str, Content]

    def write(self, path: Path) -> None:
        write_json(path, {"format": FORMAT, "version": VERSION, **asdict(self)})


def record_file(log: StrPath) -> Path:
    return Path(log).parents[1] / "provenance/jobs" / f"{Path(log).stem}.json"


def read_record(path: Path) -> Record | None:
    """Read a job's record. Return None if it is missing or damaged."""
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


def deciding_settings(config: Settings) -> dict[str, Any]:
    """Return a config without the keys that only say where and how its jobs run."""
    kept = {key: config[key] for key in config if key not in ("device", "checkpoint_minutes")}
    return kept | {"downloads": {k: v for k, v in config["downloads"].items() if k != "cache"}}


def config_name(config: Settings) -> str:
    return hashlib.sha256(json.dumps(deciding_settings(config)).encode()).hexdigest()[:16]


def _as_yaml(settings: Settings) -> str:
    return yaml.safe_dump(dict(settings), allow_unicode=True, sort_keys=False).rstrip()


def _folder(config: Settings) -> Path:
    return Path("results", config["name"], "provenance")


def mixed_file(results: StrPath) -> Path:
    return Path(results, "provenance/MIXED.txt")


def mark_mixed(config: Settings) -> None:
    """Store the config that a new record will name, and warn that results may be out of date."""
    folder = _folder(config)
    stored = folder / "configs" / f"{config_name(config)}.yaml"
    stored.parent.mkdir(parents=True, exist_ok=True)
    # Plain writes, since several jobs may write the same bytes at once.
    if not stored.exists():
        stored.write_text(_as_yaml(deciding_settings(config)) + "\n", encoding="utf-8")
    mixed_file(folder.parent).write_text("\n".join(_MIXED_WORDS) + "\n", encoding="utf-8")
    (folder / "stamps/provenance").unlink(missing_ok=True)  # so that rule runs again


def write_summary(
    config: Settings, seeds: Mapping[str, int], results: Iterable[str], root: Path = Path()
) -> None:
    """Write the config, seeds, versions and inputs that gave the `results`, paths from `root`."""
    folder = root / _folder(config)
    records = _records_behind(results, folder.parent)
    write_lines(folder / "config.yaml", [_as_yaml(config)])
    write_json(folder / "seeds.json", seeds)
    write_json(folder / "versions.json", _versions(records))
    write_json(folder / "inputs.json", dict(sorted(_inputs(records, root))))
    mixed_file(folder.parent).unlink(missing_ok=True)


def _records_behind(results: Iterable[str], folder: Path) -> list[Record]:
    """Return the records of the jobs that made the results, and of all the jobs before those."""
    files = [*folder.glob("provenance/jobs/*.json"), *folder.glob("sweep/*/provenance/jobs/*.json")]
    oldest_first = sorted(files, key=lambda file: file.stat().st_mtime)
    maker = {path: each for each in map(read_record, oldest_first) if each for path in each.outputs}
    found: dict[str, Record] = {}
    waiting = list(results)
    while waiting:
        if (path := waiting.pop()) in maker and path not in found:
            found[path] = maker[path]
            waiting += maker[path].inputs
    return list(found.values())


def _versions(records: Iterable[Record]) -> dict[str, object]:
    from importlib.metadata import distributions  # slow to import

    used: dict[str, list[str]] = {}
    for name, version in sorted({each for record in records for each in record.libraries.items()}):
        used.setdefault(name, []).append(version)
    packages = {each.name: each.version for each in distributions()}
    return {
        "python": platform.python_version(),
        "platform": platform.platform(),
        "packages": {name: packages[name] for name in sorted(packages, key=str.lower)},
        "used_by_jobs": used,
    }


def _inputs(records: Collection[Record], root: Path) -> Iterator[tuple[str, str]]:
    """Yield the user's files and all that was downloaded, each with the SHA-256 that jobs read."""
    made = {path for record in records for path in record.outputs}
    read = {path: held for record in records for path, held in record.inputs.items()}
    for path, held in read.items():
        downloaded = Path(path).parent.name == "downloads"
        if path in made and not downloaded:
            continue
        if isinstance(held, dict):
            yield from ((f"{path}/{name}", checksum) for name, checksum in held.items())
        elif path in made and path.endswith(".json") and (root / path).exists():
            models = read_json(root / path)  # models stay in their cache, and this lists them
            yield from ((f"{models['folder']}/{k}", v) for k, v in models["sha256"].items())
        elif held:
            yield path, held
