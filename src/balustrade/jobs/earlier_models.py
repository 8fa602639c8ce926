"""Keeps a trained model from Snakemake, which deletes a job's outputs before it runs the job.

Each is kept in a folder of its own under `earlier/`, with what says how it was trained.
"""

import logging
import os
import shutil
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import yaml

from balustrade.config.keys import Config
from balustrade.config.sources import corpus_files
from balustrade.files import atomic, read_json
from balustrade.jobs.records import Record, as_recorded, read_record
from balustrade.jobs.running import RUNS
from balustrade.planning.checksums import content_of

log = logging.getLogger(__name__)

# Those keys of a config that decide the training text.
_TEXT_KEYS = "corpus", "languages", "seed"


def keep(folder: Path, training: str) -> None:
    """Link a training's results into `earlier/`. `folder` is that of its run."""
    model = folder / "models" / training
    if not model.is_dir():
        return
    own = [model, *sorted(model.parent.glob(f"{training}.at*"))]
    own += [
        folder / "curves" / f"{training}.tsv",
        folder / f"provenance/jobs/train.{training}.json",
    ]
    contents = str([content_of(path) for path in own])
    kept = folder / "earlier" / f"{training}.{zlib.crc32(contents.encode()):08x}"
    if kept.exists():
        return
    whole = Path(*folder.parts[:2], "provenance")  # a variant's is that of the config itself
    with atomic(kept) as temporary:
        temporary.mkdir()
        for path in filter(Path.exists, [*own, whole / "config.yaml", whole / "inputs.json"]):
            _link(path, temporary / path.name)


def take_up(job: Any) -> dict[str, str] | None:
    """Give a training its outputs back, if it has been done before with the same data and settings.

    Return the libraries that made them, as far as those are known; or None if it must be done.
    """
    training, outputs = job.wildcards.training, [*map(Path, job.output)]
    for kept in sorted((outputs[0].parents[1] / "earlier").glob("[!.]*")):
        if kept.stem != training or not all((kept / path.name).exists() for path in outputs):
            continue
        record = read_record(kept / f"train.{training}.json")
        if _as_recorded(job, kept, record) if record else _as_summed_up(job, kept):
            for path in outputs:
                with atomic(path) as temporary:
                    _link(kept / path.name, temporary)
            shutil.rmtree(kept)
            log.info("took up the model of an earlier run, with the same data and settings")
            return record.libraries if record else {}
    return None


def _as_recorded(job: Any, kept: Path, record: Record) -> bool:
    given = job.input
    inputs = [*given.data, *given.development, given.subwords, given.target_subwords]
    read = [held for path, held in record.inputs.items() if path.endswith((".npy", ".model"))]
    made = {Path(path).name: held for path, held in record.outputs.items()}
    return (
        record.parameters["settings"] == as_recorded(job.params.settings)
        and read == [*map(content_of, filter(None, inputs))]
        and all(content_of(kept / name) == held for name, held in made.items())
    )


def _as_summed_up(job: Any, kept: Path) -> bool:
    """Without a record, go by what the model says of itself, and the provenance of its corpus."""
    from balustrade.nmt.translator import SUBWORDS, TARGET_SUBWORDS, Translator  # loads torch

    if not ((kept / "config.yaml").exists() and (kept / "inputs.json").exists()):
        return False
    then, now = (
        yaml.safe_load((kept / "config.yaml").read_bytes()),
        job.config[RUNS][job.wildcards.variant],
    )
    if any(then[key] != now[key] for key in _TEXT_KEYS):
        return False
    checksums = read_json(kept / "inputs.json")
    files = (path for group in corpus_files(Config.model_validate(now)) for path in group.values())
    if any(checksums.get(path) != content_of(path) for path in files):
        return False
    model, settings = kept / job.wildcards.training, job.params.settings
    vocabularies = {SUBWORDS: job.input.subwords, TARGET_SUBWORDS: job.input.target_subwords}
    if any(
        content_of(model / own) != content_of(path) for own, path in vocabularies.items() if path
    ):
        return False
    translator = Translator.load(model)
    wanted = {"languages": settings["languages"], **asdict(settings["recipe"])}
    same_recipe = as_recorded(translator.about).items() <= as_recorded(wanted).items()
    return same_recipe and translator.model.shape == settings["shape"] and settings["version"] == 1


def _link(source: Path, target: Path) -> None:
    """Results are replaced whole and never written into, so a second name keeps one safe."""
    if source.is_dir():
        shutil.copytree(source, target, copy_function=lambda a, b: _link(Path(a), Path(b)))
        return
    try:
        os.link(source, target)
    except OSError:  # a file system without links
        shutil.copyfile(source, target)
