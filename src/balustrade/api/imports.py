"""Takes in attention that was stored, or made elsewhere."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, overload

from balustrade.api.arguments import keep_attention
from balustrade.attention.arrays import read_arrays, read_npz
from balustrade.attention.dump import Dump
from balustrade.attention.dump_writer import AttentionInMemory, write_dump
from balustrade.support.files import StrPath, refuse_to_overwrite

Tokens = Iterable[str | Sequence[str]]


def open_dump(path: StrPath) -> Dump:
    """Open a dump, whose sentences are read when asked for. `with` closes it at once after use."""
    return Dump(path)


@overload
def import_arrays(
    arrays: Iterable[Any],
    tokens: Tokens,
    output: StrPath,
    *,
    hardened: bool = False,
    subwords: str = "auto",
    values: str = "auto",
) -> int: ...
@overload
def import_arrays(
    arrays: Iterable[Any],
    tokens: Tokens,
    output: None = None,
    *,
    subwords: str = "auto",
    values: str = "auto",
) -> AttentionInMemory: ...
def import_arrays(
    arrays: Iterable[Any],
    tokens: Tokens,
    output: StrPath | None = None,
    *,
    hardened: bool = False,
    subwords: str = "auto",
    values: str = "auto",
) -> int | AttentionInMemory:
    """Write a dump and return the number of sentences; or, with no output, return the attention.

    Each sentence has an array of layers x heads x n x n, and subwords in which `@@` ends each one
    that its word continues. Matrices one position longer than their subwords end in EOS.
    A sentence may also have transformers' `attentions`, and the tokens of its `input_ids`.
    `subwords` and `values` say how to read the two, where that cannot be told.
    """
    sentences = read_arrays(arrays, tokens, subwords, values)
    return keep_attention(sentences, {"kind": "arrays"}, output, hardened)


def import_attention(
    archive: StrPath,
    tokens: StrPath,
    output: StrPath,
    *,
    encoding: str = "utf-8",
    hardened: bool = False,
    subwords: str = "auto",
    values: str = "auto",
) -> int:
    """Convert the authors' format to a dump, and return the number of sentences.

    `archive` holds `arr_0`, `arr_1`, ..., and `tokens` a sentence a line, each as for
    `import_arrays`. A `hardened` dump keeps only each row's maximum.
    """
    refuse_to_overwrite(output, archive, tokens)
    origin = {"kind": "npz", "archive": Path(archive).name, "tokens": Path(tokens).name}
    sentences = read_npz(archive, tokens, encoding, subwords, values)
    return write_dump(output, sentences, origin, hardened)
