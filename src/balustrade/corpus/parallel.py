"""Parallel text: reads it, joins it through a pivot language, and splits it for training."""

import logging
import random
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from balustrade.corpus.languages import LINES_CHECKED, unspaced_problem
from balustrade.corpus.sentences import check_same_order, read_sentences
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath, atomic_text, write_json
from balustrade.support.text import peek, read_lines

log = logging.getLogger(__name__)

# One sentence in several languages.
Row = tuple[str, ...]
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Parallel:
    """A parallel corpus. Each row has a sentence in each of the languages, in their order."""

    languages: list[str]
    rows: Iterable[Row]


@dataclass(frozen=True)
class SplitSettings:
    """The numbers of sentences in the parts of a corpus, and how they are chosen."""

    development: int
    evaluation: int
    max_training: int | None
    shuffle: bool
    seed: int


def read_parallel(files: Mapping[str, StrPath], encoding: str = "utf-8") -> Parallel:
    """Read a user's files, by language. Several languages may name one TSV or TMX file."""

    def rows() -> Iterator[Row]:
        check_same_order(files, encoding)
        sides = []
        for language, path in files.items():
            start, side = peek(read_side(files, language, encoding))
            if problem := unspaced_problem(start[:LINES_CHECKED]):
                log.warning("%s %s", path, problem)
            sides.append(side)
        yield from _side_by_side(sides, list(files.values()))

    return Parallel(list(files), rows())


def read_side(files: Mapping[str, StrPath], language: str, encoding: str) -> Iterator[str]:
    """Yield the sentences of one of the languages."""
    return read_sentences(files[language], language, encoding, languages_of_file(files, language))


def languages_of_file(files: Mapping[str, StrPath], language: str) -> list[str]:
    """Return the languages that have the same file as this one, in their order."""
    own = Path(files[language])
    return [
        other
        for other, path in files.items()
        if Path(path) == own or (own.exists() and Path(path).exists() and own.samefile(path))
    ]


def read_rows(files: Sequence[StrPath], encoding: str = "utf-8") -> Iterator[Row]:
    """Yield the lines of plain files, side by side."""
    return _side_by_side([read_lines(path, encoding) for path in files], files)


def _side_by_side(sides: Sequence[Iterator[str]], files: Sequence[StrPath]) -> Iterator[Row]:
    """Yield the rows of equally long sides. Each run of white space becomes one space."""
    for done, row in enumerate(zip_longest(*sides)):
        if None in row:
            rests = [
                [] if line is None else [line, *side] for line, side in zip(row, sides, strict=True)
            ]
            if not any(line.strip() for rest in rests for line in rest):
                return  # only blank lines at the end of a file
            counts = (f"{p} has {done + len(r)} lines" for p, r in zip(files, rests, strict=True))
            raise BalustradeError(f"parallel files must be equally long: {', '.join(counts)}")
        yield tuple(" ".join(line.split()) for line in row)


def intersect(texts: Sequence[Parallel], pivot: str) -> Parallel:
    """Join texts on their line in `pivot`, in the order of the first.

    The k-th occurrence of a repeated line pairs with its k-th occurrence in the other text.
    """
    joined = texts[0]
    for other in texts[1:]:
        added = [language for language in other.languages if language != pivot]
        joined = Parallel(joined.languages + added, _join(joined, other, pivot))
    return joined


def _join(left: Parallel, right: Parallel, pivot: str) -> Iterator[Row]:
    left_key, right_key = left.languages.index(pivot), right.languages.index(pivot)
    waiting: dict[str, list[Row]] = {}
    for row in right.rows:
        waiting.setdefault(row[right_key], []).append(row[:right_key] + row[right_key + 1 :])
    for partners in waiting.values():
        partners.reverse()
    for row in left.rows:
        if remaining := waiting.get(row[left_key]):
            yield row + remaining.pop()


def _write_parallel(files: Sequence[StrPath], rows: Iterable[Row]) -> int:
    """Write rows whose sides are in the order of `files`, and return their number."""
    count = 0
    with ExitStack() as stack:
        sides = [stack.enter_context(atomic_text(path)) for path in files]
        for row in rows:
            count += 1
            for side, line in zip(sides, row, strict=True):
                side.write(f"{line}\n")
    return count


def write_intersection(
    texts: Sequence[Parallel], pivot: str, files: Mapping[str, StrPath], report: StrPath
) -> None:
    """Write the languages of `files`, without the rows that have an empty side."""
    joined = intersect(texts, pivot)
    columns = [joined.languages.index(language) for language in files]
    blank = 0

    def filled() -> Iterator[Row]:
        nonlocal blank
        for row in joined.rows:
            kept = tuple(row[column] for column in columns)
            if all(kept):
                yield kept
            else:
                blank += 1

    count = _write_parallel(list(files.values()), filled())
    log.info("%d sentences in %s; dropped %d with an empty side", count, ", ".join(files), blank)
    write_json(report, {"sentences": count, "dropped_blank": blank})


def sentence_key(text: str) -> str:
    """Return what stays of a sentence however it is tokenised, cased, quoted or punctuated."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return _NOT_ALPHANUMERIC.sub("", folded) or "".join(folded.split())


def split(
    rows: Iterable[Row], treebank_sentences: Iterable[str], settings: SplitSettings
) -> tuple[dict[str, list[Row]], int]:
    """Return the parts `train`, `dev` and `eval`, and the number of rows removed from training.

    A row is removed if any of its sides is a development, evaluation or treebank sentence.
    """
    rows = list(rows)
    reserved = settings.development + settings.evaluation
    if len(rows) <= reserved:
        fits = len(rows) // 10
        advice = f"Set both to {fits} or less" if fits else "Bring a larger corpus"
        raise BalustradeError(
            f"the corpus has {len(rows)} sentences, too few for `corpus.development` and "
            f"`corpus.evaluation`, which take {reserved}. {advice}."
        )
    if settings.shuffle:
        random.Random(settings.seed).shuffle(rows)
    development, evaluation = rows[: settings.development], rows[-settings.evaluation :]
    evaluated = {sentence_key(side) for row in development + evaluation for side in row}
    evaluated.update(map(sentence_key, treebank_sentences))
    middle = rows[settings.development : -settings.evaluation]
    training = [row for row in middle if evaluated.isdisjoint(map(sentence_key, row))]
    if not training:
        raise BalustradeError(
            f"all {len(middle)} training sentences are also evaluated. Bring a larger corpus, "
            "or treebanks with other sentences."
        )
    parts = {"train": training[: settings.max_training], "dev": development, "eval": evaluation}
    return parts, len(middle) - len(training)


def split_files(
    corpus: Sequence[StrPath],
    treebank_sentences: StrPath,
    outputs: Mapping[str, Sequence[StrPath]],
    report: StrPath,
    settings: SplitSettings,
) -> None:
    """Split a corpus, and write its parts and a JSON report of their sizes.

    `outputs` has each part's files, with the languages in the order of `corpus`.
    """
    parts, removed = split(read_rows(corpus), read_lines(treebank_sentences), settings)
    counts = {part: _write_parallel(outputs[part], rows) for part, rows in parts.items()}
    sizes = ", ".join(f"{count} {part}" for part, count in counts.items())
    log.info("%s; removed %d evaluated sentences from training", sizes, removed)
    write_json(report, {**counts, "removed_from_training": removed})
