"""Trains a translator, from files of subword ids to its folder."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import torch

from balustrade.corpus.ids import Sentences
from balustrade.corpus.subwords import Subwords
from balustrade.corpus.truecase import load_truecasers
from balustrade.files import StrPath, write_lines
from balustrade.nmt.batches import Bitext
from balustrade.nmt.checkpoints import Checkpoints
from balustrade.nmt.keys import training_keys
from balustrade.nmt.loop import train
from balustrade.nmt.model import seeded_transformer
from balustrade.nmt.settings import Architecture, Recipe
from balustrade.nmt.translator import Translator


def train_translator(
    *,
    data: Sequence[StrPath],
    development: Sequence[StrPath],
    subwords: StrPath,
    languages: Sequence[str],
    shape: Architecture,
    recipe: Recipe,
    device: torch.device,
    checkpoint_folder: StrPath,
    checkpoint_minutes: float,
    output: StrPath,
    curve: StrPath,
    snapshots: Mapping[int, StrPath] | None = None,
    target_subwords: StrPath | None = None,
    truecasers: Sequence[StrPath] = (),
) -> None:
    """`data`, `development`, `languages` and `truecasers` give the source and then the target.

    `snapshots` gives a folder for the model at each of some percentages of its training.
    `target_subwords` is the decoder's vocabulary, if it has its own.
    """
    snapshots = snapshots or {}
    inputs = [*data, *development, subwords]
    if target_subwords:
        inputs.append(target_subwords)
    key, *former_keys = training_keys(inputs, shape, recipe, snapshots)
    checkpoints = Checkpoints(Path(checkpoint_folder), key, 60 * checkpoint_minutes, [*snapshots])
    checkpoints.adopt(former_keys)

    vocabulary = Subwords.load(subwords)
    target = Subwords.load(target_subwords) if target_subwords else None
    target_size = len(target) if target else None
    model = seeded_transformer(shape, len(vocabulary), recipe.seed, target_size).to(device)
    bitexts = [Bitext(*map(Sentences.load, files)) for files in (data, development)]
    points = train(model, bitexts[0], bitexts[1], recipe, checkpoints)
    about = {"languages": list(languages), **asdict(recipe)}
    casing = load_truecasers(languages, truecasers)
    Translator(model.cpu(), vocabulary, about, target, casing).save(output)
    for percent, folder in snapshots.items():
        model.load_state_dict(checkpoints.snapshot(percent))
        Translator(model, vocabulary, about | {"percent": percent}, target, casing).save(folder)
    rows = ("\t".join(f"{value:.8g}" for value in point.values()) for point in points)
    write_lines(curve, ["\t".join(points[0]), *rows])
    # The last one stays: if the job dies before Snakemake records it, nothing is trained again.
    checkpoints.keep_only_latest()
