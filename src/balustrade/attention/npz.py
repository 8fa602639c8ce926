"""Attention in the format of the paper's authors: an .npz archive and a file of subwords."""

import logging
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

from balustrade.attention.dump import EOS_TEXT, Attention, Sentence, write_dump
from balustrade.errors import BalustradeError
from balustrade.files import StrPath, cause, read_lines

log = logging.getLogger(__name__)

CONTINUES = "@@"
# Wide enough for probabilities that were rounded to 16 bits.
ROW_SUM_TOLERANCE = 0.01
_UNREADABLE = (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error)


def import_attention(
    archive: StrPath, tokens: StrPath, output: StrPath, *, encoding: str = "utf-8"
) -> int:
    """Convert the authors' format to a dump, and return the number of sentences.

    `archive` holds `arr_0`, `arr_1`, ...: layers x heads x n x n logits or probabilities.
    `tokens` has a sentence a line, with `@@` ending each subword that its word continues.
    Matrices one position longer than their line end in EOS.
    """
    if Path(output).resolve() in (Path(archive).resolve(), Path(tokens).resolve()):
        raise BalustradeError(f"{output}: is an input; write the dump to another path")
    lines = [re.findall(r"\S+", line, re.ASCII) for line in read_lines(tokens, encoding)]
    while lines and not lines[-1]:
        lines.pop()
    if [] in lines:
        raise BalustradeError(f"{tokens}, line {lines.index([]) + 1}: has no subwords")
    try:
        arrays = NpzFile(Path(archive), allow_pickle=False)  # type: ignore[arg-type]
    except _UNREADABLE as error:
        raise BalustradeError(f"{archive}: cannot be read as .npz: {cause(error)}") from None
    with arrays:
        if len(arrays) != len(lines):
            raise BalustradeError(
                f"{archive} has {len(arrays)} arrays, but {tokens} has {len(lines)} sentences"
            )
        source = {"kind": "npz", "archive": Path(archive).name, "tokens": Path(tokens).name}
        return write_dump(output, _sentences(arrays, lines, archive, tokens), source)


def _sentences(
    arrays: NpzFile, lines: list[list[str]], archive: StrPath, tokens: StrPath
) -> Iterator[tuple[Sentence, Attention]]:
    """Check each array against its line, and against what the arrays before it were like."""
    seen: dict[str, str] = {}

    def agree(where: str, **traits: str) -> None:
        for trait, value in traits.items():
            if seen.setdefault(trait, value) != value:
                raise BalustradeError(f"{where}: has {value}, but those before have {seen[trait]}")

    for index, subwords in enumerate(lines):
        where = f"{archive}, arr_{index}"
        values = _load(arrays, f"arr_{index}", where)
        layers, heads, size, _ = values.shape
        where += f" ({tokens}, line {index + 1})"
        if size - len(subwords) not in (0, 1):
            raise BalustradeError(f"{where}: has {size} positions for {len(subwords)} subwords")
        eos = size > len(subwords)
        agree(where, shape=f"{layers} x {heads} heads", eos="an EOS" if eos else "no EOS")
        in_unit_range = values.min() >= 0 and values.max() <= 1 + ROW_SUM_TOLERANCE
        normalised = in_unit_range and np.abs(values.sum(-1) - 1).max() <= ROW_SUM_TOLERANCE
        if size > 1:
            if in_unit_range and not normalised and "kind" not in seen:
                log.warning("%s: lies in [0, 1], but rows don't sum to 1: read as logits", where)
            agree(where, kind="probabilities" if normalised else "logits")
        yield _sentence(subwords, eos), _narrow(values if normalised else _softmax(values))


def _load(arrays: NpzFile, name: str, where: str) -> NDArray[np.float64]:
    if name not in arrays:
        raise BalustradeError(f"{where}: is missing; the arrays must be named arr_0, arr_1, ...")
    try:
        array = np.asarray(arrays[name])
    except _UNREADABLE as error:
        problem = "holds pickled objects" if "pickle" in str(error) else f"is damaged ({error})"
        raise BalustradeError(f"{where}: {problem}") from None
    if array.dtype.kind not in "fiu":
        raise BalustradeError(f"{where}: holds {array.dtype}, not numbers")
    if array.ndim != 4 or array.shape[2] != array.shape[3] or not array.size:
        raise BalustradeError(
            f"{where}: has shape {array.shape}, not layers x heads x n x n (square matrices)"
        )
    values = array.astype(np.float64)
    # Minus infinity is a masked logit, and is fine unless it fills a row.
    if not np.isfinite(values.max(-1)).all():
        raise BalustradeError(f"{where}: holds NaN or infinity")
    return values


def _softmax(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    powers: NDArray[np.float64] = np.exp(logits - logits.max(-1, keepdims=True))
    powers /= powers.sum(-1, keepdims=True)
    return powers


def _narrow(probabilities: NDArray[np.float64]) -> Attention:
    """Round to float32 without giving a row a second maximum, which would be a new baluster."""
    narrow = probabilities.astype(np.float32)
    lower = probabilities < probabilities.max(-1, keepdims=True)
    false_ties = lower & (narrow == narrow.max(-1, keepdims=True))
    narrow[false_ties] = np.nextafter(narrow[false_ties], np.float32(0))
    return narrow


def _sentence(subwords: list[str], eos: bool) -> Sentence:
    words = [""]
    word_of: list[int | None] = []
    for position, subword in enumerate(subwords, 1):
        word_of.append(len(words) - 1)
        last = position == len(subwords)
        if subword.endswith(CONTINUES) and subword != CONTINUES and not last:
            words[-1] += subword.removesuffix(CONTINUES)
        else:
            words[-1] += subword
            words += [] if last else [""]
    return Sentence(words, subwords + [EOS_TEXT] * eos, word_of + [None] * eos)
