"""Keeps every trained model from Snakemake, which deletes a job's outputs before it runs the job.

Each has a folder of its own under `earlier/`, with a record of how it was trained. A training
writes there, and its outputs are only links to those files.
"""

import filecmp
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from balustrade.nmt.settings import LATER_RECIPE
from balustrade.pipeline.config import Config
from balustrade.pipeline.jobs import VARIANTS
from balustrade.pipeline.provenance import Record, as_recorded, config_name, read_record
from balustrade.pipeline.stamps import content_of
from balustrade.pipeline.variants import corpus_files
from balustrade.support.files import atomic, read_json

# Those keys of a config that decide the training text.
_TEXT_KEYS = {"corpus", "languages", "seed"}


@contextmanager
def new_model_folder(job: Any) -> Iterator[Path]:
    """Yield a folder in `earlier/` for a training's outputs. `job` is the script's `snakemake`."""
    training, inputs = job.wildcards.training, {path: content_of(path) for path in _data(job.input)}
    with atomic(_new_folder(_variant_folder(job), training)) as folder:
        yield folder
        Record(
            rule=job.rule,
            config=config_name(job.config[VARIANTS][""]),
            parameters={"settings": as_recorded(job.params.stamp.job.settings), "code": None},
            environment=None,
            device=job.params.device,
            touched=False,
            libraries={name: version(name) for name in ("balustrade", "numba", "numpy", "torch")},
            inputs=inputs,
            outputs={path: content_of(folder / Path(path).name) for path in job.output},
        ).write(folder / _record_name(training))


def link_outputs(job: Any) -> dict[str, str] | None:
    """Give a training its outputs, if a kept model has the same data and settings.

    Return the libraries that made it, as far as those are known; or None if there is none.
    """
    training, outputs = job.wildcards.training, [*map(Path, job.output)]
    for kept in _kept(_variant_folder(job), training):
        if not all((kept / path.name).exists() for path in outputs):
            continue
        record = read_record(kept / _record_name(training))
        if _matches_record(job, kept, record) if record else _matches_summary(job, kept):
            for path in outputs:
                with atomic(path) as temporary:
                    _link(kept / path.name, temporary)
            return record.libraries if record else {}
    return None


def keep_model(folder: Path, training: str) -> None:
    """Link a model into `earlier/`, unless it is there. Earlier releases did not put it there.

    `folder` is that of its variant. This must come before Snakemake deletes anything.
    """
    weights = Path(training, "model.pt")
    if not ((folder / "models" / weights).is_file() and os.access(folder, os.W_OK)):
        return
    copies = filter(Path.is_file, (kept / weights for kept in _kept(folder, training)))
    if any(filecmp.cmp(copy, folder / "models" / weights) for copy in copies):
        return
    whole = Path(*folder.parts[:2], "provenance")  # a variant's is that of the config itself
    paths = [
        folder / "models" / training,
        *folder.glob(f"models/{training}.at*"),
        folder / "curves" / f"{training}.tsv",
        folder / "provenance/jobs" / _record_name(training),
        whole / "config.yaml",
        whole / "inputs.json",
    ]
    with atomic(_new_folder(folder, training)) as temporary:
        temporary.mkdir()
        for path in filter(Path.exists, paths):
            _link(path, temporary / path.name)


def _variant_folder(job: Any) -> Path:
    return Path(job.output.model).parents[1]


def _record_name(training: str) -> str:
    return f"train.{training}.json"


def _new_folder(folder: Path, training: str) -> Path:
    return folder / "earlier" / f"{training}.{uuid.uuid4().hex[:8]}"


def _kept(folder: Path, training: str) -> list[Path]:
    return sorted(kept for kept in folder.glob("earlier/[!.]*") if kept.stem == training)


def _data(paths: Iterable[str]) -> list[str]:
    """Return those of a training's inputs that it reads. The others only tell when to run it."""
    return [path for path in paths if path.endswith((".npy", ".model", ".txt"))]


def _matches_record(job: Any, kept: Path, record: Record) -> bool:
    settings = record.parameters["settings"]
    read = [record.inputs[path] for path in _data(record.inputs)]
    made = {Path(path).name: held for path, held in record.outputs.items()}
    return (
        settings | {"recipe": LATER_RECIPE | settings["recipe"]}
        == as_recorded(job.params.stamp.job.settings)
        and read == [*map(content_of, _data(job.input))]
        and all(content_of(kept / name) == held for name, held in made.items())
    )


def _matches_summary(job: Any, kept: Path) -> bool:
    """For a model without a record, compare its own settings and its results folder's summary."""
    from balustrade.nmt.translator import SUBWORDS, TARGET_SUBWORDS, Translator  # loads torch

    if not ((kept / "config.yaml").exists() and (kept / "inputs.json").exists()):
        return False
    written = yaml.safe_load((kept / "config.yaml").read_bytes())
    then = Config.model_validate({key: written[key] for key in _TEXT_KEYS})
    now = Config.model_validate(job.config[VARIANTS][job.wildcards.variant])
    if then.model_dump(include=_TEXT_KEYS) != now.model_dump(include=_TEXT_KEYS):
        return False
    checksums = read_json(kept / "inputs.json")
    files = (path for group in corpus_files(now) for path in group.values())
    if any(checksums.get(path) != content_of(path) for path in files):
        return False
    model, settings = kept / job.wildcards.training, job.params.stamp.job.settings
    vocabularies = {SUBWORDS: job.input.subwords, TARGET_SUBWORDS: job.input.target_subwords}
    if any(
        content_of(model / own) != content_of(path) for own, path in vocabularies.items() if path
    ):
        return False
    translator = Translator.load(model)
    wanted = {"languages": settings["languages"], **asdict(settings["recipe"])}
    same_recipe = as_recorded(LATER_RECIPE | translator.about) == as_recorded(wanted)
    return same_recipe and translator.model.shape == settings["shape"] and settings["version"] == 1


def _link(source: Path, target: Path) -> None:
    """Make hard links. That is safe, since results are replaced whole and never written into."""
    if source.is_dir():
        shutil.copytree(source, target, copy_function=lambda a, b: _link(Path(a), Path(b)))
        return
    try:
        os.link(source, target)
    except OSError:  # a file system without links
        shutil.copy2(source, target)
