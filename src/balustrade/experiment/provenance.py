"""Records what a results folder was made from."""

import platform
from collections.abc import Iterable, Mapping
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import yaml

from balustrade.experiment.systems import UNTRAINED, trainings
from balustrade.files import StrPath, read_json, sha256, write_json, write_lines


def record_settings(folder: StrPath, config: Mapping[str, Any]) -> None:
    """The resolved config, which `--configfile` takes as it is, and the seeds and versions."""
    text = yaml.safe_dump(dict(config), allow_unicode=True, sort_keys=False)
    write_lines(Path(folder, "config.yaml"), [text.rstrip()])
    seeds = {name: run.seed for name, run in trainings(config).items()}
    write_json(
        Path(folder, "seeds.json"), dict.fromkeys(["split", UNTRAINED], config["seed"]) | seeds
    )
    packages = {each.name: each.version for each in distributions()}
    versions = {
        "python": platform.python_version(),
        "platform": platform.platform(),
        "packages": {name: packages[name] for name in sorted(packages, key=str.lower)},
    }
    write_json(Path(folder, "versions.json"), versions)


def record_inputs(folder: StrPath, inputs: Iterable[StrPath], downloads: StrPath) -> None:
    """The SHA-256 of the user's files and of all that was downloaded."""
    checksums: dict[str, str] = {}
    for root in map(Path, [*inputs, downloads]):
        for path in sorted(root.rglob("[!.]*")) if root.is_dir() else [root]:
            if path.parent == Path(downloads) and path.suffix == ".json":
                models = read_json(path)  # models stay in their cache, and are listed here
                checksums |= {f"{models['folder']}/{k}": v for k, v in models["sha256"].items()}
            elif path.is_file():
                checksums[str(path)] = sha256(path)
    write_json(Path(folder, "inputs.json"), checksums)
