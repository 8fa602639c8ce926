"""Time and peak memory at the usual size and at ten times it. Each stage has its own process."""

import multiprocessing
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

import balustrade
from balustrade.attention.dump import Dump
from balustrade.attention.dump_writer import write_dump
from balustrade.corpus.parallel import (
    SplitSettings,
    read_parallel,
    read_rows,
    split_files,
    write_intersection,
)
from balustrade.corpus.subwords import EncodedSentences, Subwords
from balustrade.corpus.tokenise import tokenise
from balustrade.support.files import write_lines
from balustrade.support.text import read_lines
from balustrade.treebanks.reading import Treebank
from benchmarks.setting import Setting, report, timed

Stage = Callable[[Path], object]


def _measured(stage: Stage, folder: Path) -> tuple[float, float]:
    seconds, _ = timed(lambda: stage(folder))
    status: Any = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return seconds, int(status[1]) * 1024 / 1e6


def _measure(stage: Stage, folder: Path) -> tuple[float, float]:
    """Seconds and megabytes."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_measured, stage, folder).result()


def _tenfold(
    title: str, folder: Path, usual: int, fill: Callable[[int], None], *stages: Stage
) -> None:
    rows = []
    for size in (usual, 10 * usual):
        fill(size)
        rows.append([_measure(stage, folder) for stage in stages])
    lines = (
        f"{stage.__name__[1:]:10} {a:5.1f} s, {b:5.1f} s ({b / a:4.1f} times)   "
        f"{c:4.0f} MB, {d:4.0f} MB ({d / c:.2f} times)"
        for stage, (a, c), (b, d) in zip(stages, *rows, strict=True)
    )
    report(f"{title}: {usual:,} and {10 * usual:,}", *lines)


def corpus(setting: Setting) -> None:
    """Real pairs, repeated under a running number. French stands in for German too."""
    folder, europarl = setting.scratch, setting.input("data/europarl")
    sides = [next(europarl.glob(f"en-fr.{language}*")) for language in ("en", "fr")]
    pairs = list(read_rows(sides))
    write_lines(folder / "treebank", [])
    sample = (tokenise(english, "en") for english, _ in pairs[:50_000])
    Subwords.learn(sample, 16_000).save(folder / "subwords.model")

    def fill(lines: int) -> None:
        for name, side in (("en", 0), ("fr", 1)):
            rows = enumerate(islice(cycle(pairs), lines))
            write_lines(folder / name, (f"{i // len(pairs)} {row[side]}" for i, row in rows))

    _tenfold("Lines a side", folder, 200_000, fill, _intersect, _split, _tokenise, _encode)


def _sides(folder: Path, part: str) -> dict[str, Path]:
    return {language: folder / f"{part}.{language}" for language in ("en", "de", "fr")}


def _intersect(folder: Path) -> None:
    texts = [read_parallel({"en": folder / "en", other: folder / "fr"}) for other in ("de", "fr")]
    write_intersection(texts, "en", _sides(folder, "all"), folder / "report")


def _split(folder: Path) -> None:
    files = {part: [*_sides(folder, part).values()] for part in ("all", "train", "dev", "eval")}
    settings = SplitSettings(1000, 1000, None, shuffle=True, seed=1)
    split_files(files.pop("all"), folder / "treebank", files, folder / "report", settings)


def _tokenise(folder: Path) -> None:
    write_lines(
        folder / "words", (tokenise(line, "en") for line in read_lines(folder / "train.en"))
    )


def _encode(folder: Path) -> None:
    subwords, lines = Subwords.load(folder / "subwords.model"), read_lines(folder / "words")
    EncodedSentences.of(subwords.encode(line.split()) for line in lines).save(folder / "ids.npy")


def streaming(setting: Setting) -> None:
    """The golden sentences, repeated, through an untrained encoder of the default shape."""
    from balustrade.nmt.model import seeded_transformer
    from balustrade.nmt.translator import Translator
    from benchmarks.translators import preset

    folder, trees = setting.scratch, list(Treebank(setting.input("golden/reference.mrg")))
    subwords = Subwords.learn((" ".join(tree.words) for tree in trees), 1500)
    model = seeded_transformer(preset("config")[0], len(subwords), 1)
    Translator(model, subwords, {}).save(folder / "model")

    def fill(sentences: int) -> None:
        write_lines(folder / "trees", (tree.to_json() for tree in islice(cycle(trees), sentences)))

    fill(100)
    for stage in (_dump, _score):  # so that no measured process compiles
        _measure(stage, folder)
    _tenfold("Sentences", folder, 1000, fill, _dump, _extract, _score)


def _dump(folder: Path) -> None:
    balustrade.attend(
        folder / "model", folder / "dump.h5", reference=folder / "trees", device="cpu", threads=1
    )


def _extract(folder: Path) -> None:
    trees = balustrade.extract(folder / "dump.h5")
    write_lines(folder / "extracted", (tree.to_brackets() for tree in trees))


def _score(folder: Path) -> None:
    balustrade.evaluate(folder / "dump.h5", folder / "trees").summary()


def large_search(setting: Setting) -> None:
    """The golden sentences ten times, each with four noisy copies of its 96 heads."""
    folder, golden = setting.scratch, setting.input("golden")
    balustrade.import_attention(golden / "attentions.npz", golden / "tokens.txt", folder / "golden")
    (folder / "trees").write_bytes((golden / "reference.mrg").read_bytes() * 10)
    generator = np.random.default_rng(0)

    def noisy(dump: Dump) -> Iterator[Any]:
        for index in [*range(len(dump))] * 10:
            values = np.tile(dump.attention(index), (4, 1, 1, 1))
            values *= 0.5 + generator.random(values.shape, np.float32)
            yield dump.sentence(index), values / values.sum(axis=-1, keepdims=True)

    with Dump(folder / "golden") as dump:
        write_dump(folder / "dump.h5", noisy(dump), {})
    seconds, megabytes = _measure(_select, folder)
    report("Head addition: 384 heads, 1,000 sentences", f"{seconds:.0f} s, {megabytes:.0f} MB")


def _select(folder: Path) -> None:
    balustrade.select(folder / "dump.h5", folder / "trees", first=1000)
