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
    """Open a stored dump. Each sentence is read from the file when you ask for it.

    Use the result in a `with` block, or call its `close()`.
    """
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
    """Make a dump from attention that you computed yourself.

    With an `output`, write the dump there and return the number of sentences. Without one, return
    the attention in memory.

    `arrays` has one numpy or torch array of layers x heads x n x n for each sentence, and `tokens`
    has each sentence's subwords. If n is one more than the number of subwords, the last position is
    the end-of-sentence token. A sentence may also be given as transformers' `attentions`, with the
    tokens of its `input_ids`.

    `subwords` says how the tokens mark word boundaries, and `values` says whether the arrays hold
    logits or probabilities. By default both are guessed from the input.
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
    """Make a dump from files in the format of the paper's authors, and count its sentences.

    `archive` is an .npz file with one array for each sentence, named `arr_0`, `arr_1` and so on.
    `tokens` is a text file with one sentence's subwords on each line. Both are read as by
    `import_arrays`. A `hardened` dump keeps only the largest weight of each row.
    """
    refuse_to_overwrite(output, archive, tokens)
    origin = {"kind": "npz", "archive": Path(archive).name, "tokens": Path(tokens).name}
    sentences = read_npz(archive, tokens, encoding, subwords, values)
    return write_dump(output, sentences, origin, hardened)
