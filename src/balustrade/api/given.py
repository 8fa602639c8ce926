"""Reads the trees that are to be scored as they are, and tells them from dumps."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath

import h5py

from balustrade.api.arguments import Trees, as_path, open_references
from balustrade.attention.source import ModelAttention
from balustrade.files import StrPath
from balustrade.induction.tree import DependencyTree
from balustrade.syntax.reference import References, read_json_lines
from balustrade.text import NotTextError, read_lines


def held(given: Trees, encoding: str) -> References:
    """Return the trees in a list, so that even those of a pipe can be read several times."""
    references = open_references(given, encoding)
    return replace(references, trees=list(references.trees))


def given_trees(given: Trees, encoding: str) -> References:
    """Return a parser's trees. Those that `extract` or `parse` yielded keep their arcs."""
    if (path := as_path(given)) is not None:
        return replace(held(given, encoding), filled_lines=_filled_lines(path, encoding))
    one = not isinstance(given, Iterable) or hasattr(given, "label")  # an nltk.Tree is a list
    trees = [given] if one else given
    assert isinstance(trees, Iterable)
    return replace(held(map(_with_arcs, trees), encoding), title="`trees`")


def _filled_lines(path: StrPath, encoding: str) -> list[bool]:
    """A pipe cannot be read again, and a folder or an archive has no lines of its own."""
    with suppress(NotTextError):
        if Path(path).is_file():
            return [bool(line.strip()) for line in read_lines(path, encoding)]
    return []


def _with_arcs(tree: object) -> object:
    if isinstance(tree, DependencyTree):
        return next(read_json_lines([tree.to_json()], "`trees`"))
    return tree


def is_attention(given: object) -> bool:
    """Whether it is a dump, attention in memory, or a list of those. A damaged dump counts."""
    if isinstance(given, list | tuple):
        return any(map(is_attention, given[:1]))
    if (path := as_path(given)) is not None:
        return PurePath(path).suffix in (".h5", ".hdf5") or bool(h5py.is_hdf5(path))
    return isinstance(given, ModelAttention)
