"""Turns a user's arguments into a source of attention and reference trees.

The jobs that make dumps import this. If it imported a parser, an edit to that would remake them.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import h5py

from balustrade.attention.dump import Dump
from balustrade.attention.dump_writer import AttentionInMemory, Entries, write_dump
from balustrade.attention.source import AttentionSource, ModelAttention, Pool
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath
from balustrade.treebanks.display import DisplayableTree
from balustrade.treebanks.reading import Treebank, references_in_memory
from balustrade.treebanks.reference import References

OneModel = StrPath | ModelAttention
# One model's attention, or that of several, whose heads are then pooled.
Dumps = OneModel | Sequence[OneModel]
# A path; or one tree or several, as `references_in_memory` takes them.
Trees = StrPath | DisplayableTree | Iterable[Any]


def as_path(given: object) -> StrPath | None:
    """Return what was given if it is a path, and else None."""
    return given if isinstance(given, str | os.PathLike) else None


@contextmanager
def open_attention(given: Dumps) -> Iterator[AttentionSource]:
    """Open the dumps among what was given, and pool it if it is from several models."""
    listed = [given] if isinstance(given, str | os.PathLike | ModelAttention) else list(given)
    if not listed:
        raise BalustradeError("no dump was given")
    with ExitStack() as stack:
        members = [_model_attention(each, stack) for each in listed]
        distinct = {Path(each.title) if isinstance(each, Dump) else each for each in members}
        if len(distinct) < len(members):
            raise BalustradeError("the same dump was given twice")
        yield members[0] if len(members) == 1 else Pool(members)


def _model_attention(given: object, stack: ExitStack) -> ModelAttention:
    if isinstance(given, ModelAttention):
        return given
    if (path := as_path(given)) is not None:
        return stack.enter_context(Dump(path))
    raise BalustradeError(
        f"attention is given as a dump's path, or as what `attend` returns without an output; "
        f"this is of type {type(given).__name__}"
    )


def open_references(given: Trees, encoding: str) -> References:
    if (path := as_path(given)) is not None:
        return References(Treebank(path, encoding=encoding), str(path), Path(path).name)
    return References(references_in_memory(given), "the reference", "memory")


def keep_attention(
    sentences: Entries,
    origin: dict[str, object],
    output: StrPath | None,
    hardened: bool,
) -> int | AttentionInMemory:
    """Write a dump and return the number of its sentences; or, with no output, hold them."""
    if output is not None:
        return write_dump(output, sentences, origin, hardened)
    if hardened:
        raise BalustradeError("`hardened` makes a dump smaller, so it needs an output")
    return AttentionInMemory(sentences, origin)


def list_references(given: Trees, encoding: str) -> References:
    """Return the trees in a list, so that even those of a pipe can be read several times."""
    references = open_references(given, encoding)
    return replace(references, trees=list(references.trees))


def is_attention(given: object) -> bool:
    """Whether it is a dump, attention in memory, or a list of those. A damaged dump counts."""
    if isinstance(given, list | tuple):
        return any(map(is_attention, given[:1]))
    if (path := as_path(given)) is not None:
        return PurePath(path).suffix in (".h5", ".hdf5") or bool(h5py.is_hdf5(path))
    return isinstance(given, ModelAttention)
