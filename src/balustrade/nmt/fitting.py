"""Trains a translator, from files of subword ids to its folder."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import torch

from balustrade.corpus.ids import Sentences
from balustrade.corpus.subwords import Subwords
from balustrade.files import StrPath, sha256, write_lines
from balustrade.nmt.batches import Bitext
from balustrade.nmt.checkpoints import Checkpoints
from balustrade.nmt.model import seeded_transformer
from balustrade.nmt.settings import Architecture, Recipe
from balustrade.nmt.training import train
from balustrade.nmt.translator import Translator


def train_translator(
    *,
    data: Sequence[StrPath],
    development: Sequence[StrPath],
    subwords: StrPath,
    languages: Sequence[str],
    shape: Architecture,
    recipe: Recipe,
    code: str,
    device: torch.device,
    checkpoint_folder: StrPath,
    checkpoint_minutes: float,
    output: StrPath,
    curve: StrPath,
    snapshots: Mapping[int, StrPath] | None = None,
) -> None:
    """`data`, `development` and `languages` each give the source and then the target.

    `code` is a hash of the training code. With the inputs and settings, it keys the checkpoints.
    `snapshots` gives a folder for the model at each of some percentages of its training.
    """
    decisive: list[object] = [
        *map(sha256, [*data, *development, subwords]),
        asdict(shape),
        asdict(recipe),
        code,
    ]
    snapshots = snapshots or {}
    decisive += sorted(snapshots)
    key = hashlib.sha256(json.dumps(decisive).encode()).hexdigest()[:16]
    checkpoints = Checkpoints(Path(checkpoint_folder), key, 60 * checkpoint_minutes, [*snapshots])

    vocabulary = Subwords.load(subwords)
    model = seeded_transformer(shape, len(vocabulary), recipe.seed).to(device)
    bitexts = [Bitext(*map(Sentences.load, files)) for files in (data, development)]
    points = train(model, bitexts[0], bitexts[1], recipe, checkpoints)
    about = {"languages": list(languages), **asdict(recipe)}
    Translator(model.cpu(), vocabulary, about).save(output)
    for percent, folder in snapshots.items():
        model.load_state_dict(checkpoints.snapshot(percent))
        Translator(model, vocabulary, about | {"percent": percent}).save(folder)
    rows = ("\t".join(f"{value:.8g}" for value in point.values()) for point in points)
    write_lines(curve, ["\t".join(points[0]), *rows])
    # The last one stays: if the job dies before Snakemake records it, nothing is trained again.
    checkpoints.keep_only_latest()
