"""Finds a treebank's files, and reads their trees."""

import glob
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import takewhile
from pathlib import Path, PurePath

from balustrade.errors import BalustradeError
from balustrade.files import StrPath
from balustrade.readers.conll import read_conll
from balustrade.readers.formats import holds_trees, is_named_as_trees, open_trees
from balustrade.readers.withheld import skip_withheld
from balustrade.syntax.parts import part_named
from balustrade.syntax.reference import Reference
from balustrade.text import STANDARD_INPUT, NotTextError, read_texts

log = logging.getLogger(__name__)
# How many trees and words were found. The commands show this, though it is no warning.
sizes = logging.getLogger("balustrade.sizes")

NAMES_SHOWN = 10
_NOT_TREES = re.compile(r"\.[^.]|__MACOSX|(readme|licen[cs]e)\b", re.IGNORECASE)
# Where a repository of Universal Dependencies keeps its sources, which hold the same trees again.
_SOURCES = "not-to-release"


class Treebank:
    """The trees in files, archives, folders or globs, read as they are needed.

    Failed parses, and sentences whose words are withheld, keep their places without words.
    """

    def __init__(self, *paths: StrPath, encoding: str = "utf-8") -> None:
        self._name, self._encoding = ", ".join(map(str, paths)), encoding
        self._files: list[Path] = []
        for path in paths:
            files, others = _find(path)
            self._files += files
            _note_passed_over(str(path), others)
        levels = zip(*(file.absolute().parts for file in self._files), strict=False)
        self._shared_folders = len([*takewhile(lambda names: len({*names}) == 1, levels)])
        self._told: set[str] = set()
        self.kind = "annotated"
        """Turns to `projected` once dependency trees have been read."""

    def __iter__(self) -> Iterator[Reference]:
        count = words = 0
        trees = (tree for file in self._files for tree in self._read(file))
        try:
            for tree in skip_withheld(trees, self._name):
                count, words = count + 1, words + len(tree.words)
                yield tree
        except GeneratorExit:  # the reader has seen enough
            self._tell_size(f"read the first {_size(count, words)}")
            raise
        if not count:
            raise BalustradeError(f"{self._name}: holds no trees")
        self._tell_size(f"found {_size(count, words)}")

    def _tell_size(self, size: str) -> None:
        """Say it once, however often the trees are read."""
        if size not in self._told:
            self._told.add(size)
            sizes.info("%s: %s", self._name, size)

    def _read(self, file: Path) -> Iterator[Reference]:
        others: set[str] | None = None
        for name, lines in read_texts(file, self._encoding, _may_hold_trees):
            if name != str(file):  # a member of an archive
                others = _other_members(file) if others is None else others
                if name in others:
                    continue
            reader, lines = open_trees(lines, name)
            if reader is read_conll:
                self.kind = "projected"
            part = part_named(self._own_name(file) + name.removeprefix(str(file)))
            for tree in reader(lines, name):
                yield replace(tree, part=part) if part else tree

    def _own_name(self, file: Path) -> str:
        """Return what is left of its path without the folders that all the files share."""
        return "/".join(file.absolute().parts[self._shared_folders :])


def read_trees(*paths: StrPath, encoding: str = "utf-8") -> Iterator[Reference]:
    """Yield the trees of files, archives, folders or globs. A failed parse has no words."""
    return iter(Treebank(*paths, encoding=encoding))


def treebank_files(path: StrPath) -> list[Path]:
    """Return the files with trees that `path` stands for, by name."""
    files, others = _find(path)
    _note_once(str(path), tuple(others))
    return files


def _size(trees: int, words: int) -> str:
    return f"{trees:,} tree{'s' * (trees != 1)} and {words:,} word{'s' * (words != 1)}"


def _find(path: StrPath) -> tuple[list[Path], list[str]]:
    """Return the files to read, and the names of those that hold no trees."""
    given = Path(path).expanduser()
    if given.is_dir():
        inside = (file for file in given.rglob("*") if file.is_file())
        names = {file: file.relative_to(given) for file in inside}
        names = {file: name for file, name in names.items() if _may_hold_trees(name)}
    elif given.exists() or str(path) == STANDARD_INPUT:
        return [given], []
    else:
        matches = glob.glob(str(given), recursive=True)  # noqa: PTH207 (the pattern may be absolute)
        names = {file: Path(file.name) for file in map(Path, matches) if file.is_file()}
    if not names:
        raise BalustradeError(f"{path}: no such file, and no files in or matching it")
    found = sorted(names)
    files = [file for file in found if _SOURCES not in names[file].parts and _has_trees(file)]
    if not files:  # reading them will say what is wrong
        return found, []
    return files, [str(names[file]) for file in sorted({*found} - {*files})]


def _may_hold_trees(path: StrPath) -> bool:
    """Inside a folder or an archive: all but hidden files, READMEs and licences."""
    return not any(map(_NOT_TREES.match, PurePath(path).parts))


def _has_trees(file: Path) -> bool:
    return is_named_as_trees(file.name) or any(found for _, found in _survey(file))


def _other_members(archive: Path) -> set[str]:
    """Return the names of an archive's members that hold no trees, if there are others that do."""
    members = dict(_survey(archive))
    if not any(members.values()):
        return set()
    others = [name for name, has_trees in members.items() if not has_trees]
    _note_passed_over(str(archive), [name.removeprefix(f"{archive}:") for name in others])
    return set(others)


def _survey(file: Path) -> Iterator[tuple[str, bool]]:
    """Yield the name of the file, or of each member of an archive, and whether it holds trees."""
    # Latin-1 reads any bytes, so that trees in an unexpected encoding are not passed over.
    for name, lines in read_texts(file, "latin-1", _may_hold_trees):
        try:
            in_sources = name != str(file) and f"/{_SOURCES}/" in name
            yield name, not in_sources and (is_named_as_trees(name) or holds_trees(lines))
        except NotTextError:
            yield name, False


def _note_passed_over(place: str, names: Sequence[str]) -> None:
    if names:
        more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
        shown = ", ".join(names[:NAMES_SHOWN])
        log.warning("%s: passed over what is not part of the treebank: %s%s", place, shown, more)


# The workflow asks for a treebank's files many times.
_note_once = cache(_note_passed_over)
