"""Turns the paths or objects that a user gives into a source of attention, and into references."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from balustrade.attention.dump import Dump
from balustrade.attention.dump_writer import write_dump
from balustrade.attention.memory import AttentionInMemory
from balustrade.attention.pool import Pool
from balustrade.attention.source import Attention, AttentionSource, ModelAttention, Sentence
from balustrade.errors import BalustradeError
from balustrade.files import StrPath
from balustrade.readers.in_memory import held_references
from balustrade.readers.treebank import Treebank
from balustrade.syntax.display import Displayed
from balustrade.syntax.reference import References

OneModel = StrPath | ModelAttention
# Several are pooled.
Dumps = OneModel | Sequence[OneModel]
# A path; or one tree or several, as `held_references` takes them.
Trees = StrPath | Displayed | Iterable[Any]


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
    return References(held_references(given), "the reference", "memory")


def keep_attention(
    sentences: Iterable[tuple[Sentence, Attention]],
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
