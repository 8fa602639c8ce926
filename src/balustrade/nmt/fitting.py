"""Trains a translator, from files of subword ids to its folder."""

from collections.abc import Sequence
from dataclasses import asdict

from balustrade.corpus.ids import Sentences
from balustrade.corpus.subwords import Subwords
from balustrade.files import StrPath, write_lines
from balustrade.nmt.batches import Bitext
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
    output: StrPath,
    curve: StrPath,
) -> None:
    """`data`, `development` and `languages` each give the source and then the target."""
    vocabulary = Subwords.load(subwords)
    model = seeded_transformer(shape, len(vocabulary), recipe.seed)
    bitexts = [Bitext(*map(Sentences.load, files)) for files in (data, development)]
    points = train(model, bitexts[0], bitexts[1], recipe)
    about = {"languages": list(languages), **asdict(recipe)}
    Translator(model, vocabulary, about).save(output)
    rows = ("\t".join(f"{value:.8g}" for value in point.values()) for point in points)
    write_lines(curve, ["\t".join(points[0]), *rows])
