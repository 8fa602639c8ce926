"""Reads the data for an ablation: a text, a text with its translation, trees or minimal pairs."""

import glob
import logging
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Literal

from balustrade.corpus.records import (
    DELIMITERS,
    HEADER_LINES,
    cells_of,
    has_all_quoted,
    is_text,
    json_records,
    table_rows,
)
from balustrade.corpus.sentences import read_sentences
from balustrade.support.errors import BalustradeError
from balustrade.support.files import STANDARD_STREAM, StrPath
from balustrade.support.limits import MAX_LENGTH
from balustrade.support.text import peek, read_lines
from balustrade.treebanks.reading import is_named_as_trees, read_trees
from balustrade.treebanks.reference import Reference

log = logging.getLogger(__name__)

# BLiMP's keys.
GOOD, BAD = "sentence_good", "sentence_bad"
# Without one of these keys, a pair's paradigm is its file.
_PARADIGM_KEYS = "UID", "PID", "paradigm"
_PAIR_FILE = re.compile(r"(?P<name>.*)\.(?P<kind>jsonl|csv|tsv)(\.(gz|xz|bz2|zst))?", re.IGNORECASE)
_NAMES_SHOWN = 10
# One or two words, which no sentence's punctuation ends.
_COLUMN_NAME = re.compile(r"\S*[^\s.?!]|\S+ \S*[^\s.?!]")
_FORMAT = "Give a pair a line: as JSON objects, or as CSV or TSV with a header."

# One line of a text; a source sentence and its translation; or a good sentence and a bad one.
Item = tuple[str, ...]
# A line's number, and its values by their keys.
Record = tuple[int, Mapping[str, object]]


@dataclass(frozen=True)
class Material:
    """The sentences that a model is evaluated on while its attention is masked or cut."""

    kind: Literal["text", "bitext", "pairs"]
    name: str
    items: Sequence[Item]
    trees: Sequence[Reference] = ()
    """For cutting: the tree of each item's first sentence, whose words spaces then separate."""
    paradigms: Sequence[str] = ()
    """For minimal pairs: the paradigm of each item."""
    tokenised: bool = False
    """Whether spaces separate its words already. Only our own translators care."""
    max_length: int = MAX_LENGTH
    """An item that has a sentence of more subwords is skipped."""

    def with_target(self, targets: Iterable[str], name: object) -> "Material":
        """Return the text with its translation. Blank lines at the end of either do not count."""
        sides = [source for (source,) in self.items], list(targets)
        if any(line for side in sides for line in side[min(map(len, sides)) :]):
            raise BalustradeError(
                f"{self.name} has {len(sides[0])} sentences, but its translation {name} has "
                f"{len(sides[1])}"
            )
        return replace(self, kind="bitext", items=list(zip(*sides, strict=False)))

    def first(self, limit: int | None) -> "Material":
        items, trees, paradigms = self.items[:limit], self.trees[:limit], self.paradigms[:limit]
        return replace(self, items=items, trees=trees, paradigms=paradigms)


def normalised(sentence: str) -> str:
    """Return the sentence with single spaces and composed accents, which a model expects."""
    return " ".join(unicodedata.normalize("NFC", sentence).split())


def sentences_in(path: StrPath, language: str | None, encoding: str) -> Iterator[str]:
    """Yield the sentences of a text, as `attend` reads it, or those of a treebank."""
    if is_named_as_trees(str(path)):
        return (
            normalised(tree.text or " ".join(tree.words))
            for tree in read_trees(path, encoding=encoding)
        )
    return map(normalised, read_sentences(path, language, encoding))


def text_material(sentences: Iterable[str], name: object, limit: int | None = None) -> Material:
    return Material("text", str(name), [(each,) for each in islice(sentences, limit)])


def tree_material(given: Iterable[Reference], name: str, limit: int | None = None) -> Material:
    trees = list(islice(given, limit))
    for number, tree in enumerate(trees, 1):
        if tree.words and tree.arcs is None:
            raise BalustradeError(
                f"{name}: tree {number} has phrases but no arcs. Give dependency trees, such as "
                "CoNLL-U."
            )
    return replace(
        text_material((normalised(" ".join(tree.words)) for tree in trees), name), trees=trees
    )


def read_pairs(
    path: StrPath, limit: int | None, encoding: str, good: str = GOOD, bad: str = BAD
) -> Material:
    """Return minimal pairs, taken from each paradigm in turn. `good` and `bad` are their keys."""
    if good == bad:
        raise BalustradeError(f"`good` and `bad` are both {good!r}; name two keys or columns")
    files, others = _find_pairs(path)
    if others:
        more = f" and {len(others) - _NAMES_SHOWN} more" if len(others) > _NAMES_SHOWN else ""
        log.warning("%s: passed over %s%s", path, ", ".join(others[:_NAMES_SHOWN]), more)
    paradigms: dict[object, list[tuple[str, Item]]] = {}
    for name, file in files.items():
        for number, record in _records(file, encoding, good):
            pair = tuple(_sentence(record, key, f"{file}, line {number}") for key in (good, bad))
            named = filter(None, (_key(record, key) for key in _PARADIGM_KEYS))
            paradigm = next((str(record[key]) for key in named), name)
            paradigms.setdefault((file, paradigm), []).append((paradigm, pair))
    in_turn = filter(None, chain.from_iterable(zip_longest(*paradigms.values())))
    taken = list(islice(in_turn, limit))
    return Material(
        "pairs", str(path), [pair for _, pair in taken], paradigms=[name for name, _ in taken]
    )


def pair_files(path: StrPath) -> list[Path]:
    """Return the file itself, or the files of pairs in a folder and the folders below it."""
    return [*_find_pairs(path)[0].values()]


def _find_pairs(path: StrPath) -> tuple[dict[str, Path], list[str]]:
    """Return the files of pairs, by their names without suffixes, and the names of other files."""
    given = Path(path).expanduser()
    if not given.exists() and path != STANDARD_STREAM:
        raise BalustradeError(f"{path}: no such file or folder")
    if not given.is_dir():
        return {given.name.partition(".")[0]: given}, []
    # Unlike Path.rglob, this follows links and leaves hidden files out.
    inside = glob.glob("**", root_dir=given, recursive=True)  # noqa: PTH207
    names = sorted(name for name in inside if (given / name).is_file())
    matches = [match for name in names if (match := _PAIR_FILE.fullmatch(name))]
    # Beside JSON lines, a table holds results or the same pairs again.
    matches = [match for match in matches if match["kind"].lower() == "jsonl"] or matches
    if not matches:
        raise BalustradeError(f"{path}: has no .jsonl, .csv or .tsv file of minimal pairs")
    files: dict[str, Path] = {}
    for match in matches:
        files.setdefault(match["name"], given / match[0])  # a.jsonl.gz is a.jsonl again
    taken = {*files.values()}
    return files, [name for name in names if given / name not in taken]


def _sentence(record: Mapping[str, object], key: str, where: str) -> str:
    if (found := _key(record, key)) is None:
        raise BalustradeError(
            f"{where}: is no minimal pair, since it has no {key!r}. Name two of its keys or "
            f"columns in `good` and `bad` (--good, --bad): {', '.join(map(repr, record))[:300]}. "
            + _FORMAT
        )
    if not is_text(record[found]):
        raise BalustradeError(f"{where}: is no minimal pair, since its {key!r} is no text")
    return normalised(str(record[found]))


def _key(keys: Collection[str], wanted: str) -> str | None:
    """Return the key that is `wanted`, or else the first that differs from it only in case."""
    if wanted in keys:
        return wanted
    return next((key for key in keys if key.casefold() == wanted.casefold()), None)


def _records(path: Path, encoding: str, good: str) -> Iterator[Record]:
    start, lines = peek(read_lines(path, encoding))
    if start and start[0].lstrip().startswith(("{", "[")):
        yield from json_records(lines, path)
    elif start:
        header, delimiter = _header(start[:HEADER_LINES], good, path)
        rows = table_rows(lines, path, delimiter, header, has_all_quoted([header]))
        _, titles = next(rows)
        keys = [title.strip() for title in titles]
        for number, cells in rows:
            if cells and cells != titles:  # files that were joined repeat their header
                yield number, dict(zip(keys, cells, strict=True))


def _header(start: Sequence[str], good: str, path: Path) -> tuple[str, str]:
    """Return the line that names the columns, and their delimiter."""
    readings = {(line, mark): cells_of(line, mark) for line in start for mark in DELIMITERS}
    tables = {each: cells for each, cells in readings.items() if len([*filter(None, cells)]) > 1}
    for reading, cells in tables.items():
        if _key(cells, good):
            return reading
    # The error will list this header's names.
    for reading, cells in tables.items():
        if all(_COLUMN_NAME.fullmatch(cell) for cell in cells if cell):
            return reading
    raise BalustradeError(f"{path}, line 1: has no columns with a header. {_FORMAT}")
