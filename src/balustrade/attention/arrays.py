"""Attention that a user holds as arrays: transformers' output, or the authors' .npz files."""

import logging
import lzma
import tokenize
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from balustrade.attention.pieces import (
    DECODED,
    SCHEMES,
    Convention,
    Pieces,
    guess_convention,
    split_lines,
)
from balustrade.attention.source import Attention, Sentence
from balustrade.support.errors import BalustradeError, cause, check_choice
from balustrade.support.files import StrPath
from balustrade.support.limits import array_problem
from balustrade.support.text import read_lines

log = logging.getLogger(__name__)

Values = NDArray[np.float64]
ValueKind = Literal["distributions", "sliced", "distorted", "small logits", "logits"]
# An array, after what error messages call it.
Named = tuple[str, NDArray[Any]]

# Wide enough for probabilities that were rounded to 16 bits.
ROW_SUM_TOLERANCE = 0.01
# Dropout leaves the mean of the rows' sums near 1.
DROPOUT_TOLERANCE = 0.2

_BY_SENTENCE = (
    "Give a list with an item for each sentence, such as `[outputs.attentions]`, "
    "and a list of as many lists of tokens."
)
_UNREADABLE = (
    *(OSError, ValueError, EOFError, RuntimeError, SyntaxError, TypeError),
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, tokenize.TokenError),
)


def read_arrays(
    arrays: Iterable[Any],
    tokens: Iterable[str | Sequence[str]],
    subwords: str = "auto",
    values: str = "auto",
) -> Iterator[tuple[Sentence, Attention]]:
    """Yield each sentence with its probabilities, from what `import_arrays` takes."""
    given = list(tokens)
    split = iter(split_lines([each for each in given if isinstance(each, str)], subwords))
    sentences = [next(split) if isinstance(each, str) else list(each) for each in given]
    texts = [[piece for piece in pieces if isinstance(piece, str)] for pieces in sentences]
    is_decoded = subwords == DECODED or SCHEMES[DECODED].marks(texts)
    for number, pieces in enumerate(sentences, 1):
        are_text = pieces and all(isinstance(piece, str) and piece for piece in pieces)
        # A decoded subword may be a space alone, as before a number.
        if not are_text or not (all(map(str.strip, pieces)) or is_decoded):
            raise BalustradeError(f"sentence {number}: has no subwords, or one that is not text")
    if _is_batch(arrays, len(sentences)):
        raise BalustradeError(f"the tuple may hold the layers of a batch. {_BY_SENTENCE}")
    yield from _convert(_named(arrays, len(sentences)), sentences, subwords, values)


def _is_batch(arrays: Any, sentences: int) -> bool:
    """Tell whether transformers' tuple of layers could pass for as many sentences."""
    if not isinstance(arrays, tuple) or not all(hasattr(each, "detach") for each in arrays):
        return False
    shapes = {tuple(each.shape) for each in arrays}
    return sentences > 1 and len(shapes) == 1 and shapes.pop()[:1] == (sentences,)


def _named(arrays: Iterable[Any], sentences: int) -> Iterator[Named]:
    number = 0
    for number, given in enumerate(arrays, 1):
        where = f"sentence {number}"
        if number > sentences:
            raise BalustradeError(f"{where}: has no tokens. {_BY_SENTENCE}")
        if (layers := getattr(given, "attentions", given)) is None:
            raise BalustradeError(f"{where}: has no array")
        try:
            array = _to_numpy(layers)
        except (ValueError, TypeError, RuntimeError) as error:
            raise BalustradeError(f"{where}: is no array of numbers ({error})") from None
        yield where, array.reshape(_checked_shape(array.shape, array.dtype, where))
    if number < sentences:
        raise BalustradeError(f"sentence {number + 1}: has no array. {_BY_SENTENCE}")


def _to_numpy(given: Any) -> NDArray[Any]:
    """Convert an array, a tensor on any device, or a sequence of those."""
    if hasattr(given, "detach"):
        return np.asarray(given.detach().cpu().double())
    if isinstance(given, tuple | list):
        return np.asarray([_to_numpy(each) for each in given])
    return np.asarray(given)


def read_npz(
    archive: StrPath, tokens: StrPath, encoding: str, subwords: str = "auto", values: str = "auto"
) -> Iterator[tuple[Sentence, Attention]]:
    """Yield each sentence with its probabilities, from the authors' archive and its tokens."""
    text = list(read_lines(tokens, encoding))
    try:
        lines = split_lines(text, subwords)
    except BalustradeError as error:
        raise BalustradeError(f"{tokens}, from line 1 on: {error}") from None
    while lines and not lines[-1]:
        lines.pop()
    if [] in lines:
        raise BalustradeError(f"{tokens}, line {lines.index([]) + 1}: has no subwords")
    try:
        members = zipfile.ZipFile(archive)
    except _UNREADABLE as error:
        raise BalustradeError(f"{archive}: cannot be read as .npz: {cause(error)}") from None

    def arrays() -> Iterator[Named]:
        for index in range(len(lines)):
            where = f"{archive}, arr_{index} ({tokens}, line {index + 1})"
            yield where, _load(members, f"arr_{index}.npy", where)

    with members:
        if (count := len(members.namelist())) != len(lines):
            raise BalustradeError(
                f"{archive} has {count} arrays, but {tokens} has {len(lines)} sentences"
            )
        yield from _convert(arrays(), lines, subwords, values)


def _load(members: zipfile.ZipFile, name: str, where: str) -> NDArray[Any]:
    """Load one array. Its header is checked first, so a small archive cannot ask for a vast one."""
    try:
        with members.open(name) as file:
            if npy.read_magic(file) == (1, 0):
                shape, _, dtype = npy.read_array_header_1_0(file)
            else:
                shape, _, dtype = npy.read_array_header_2_0(file)
            shape = _checked_shape(shape, dtype, where)
            file.seek(0)
            return npy.read_array(file, allow_pickle=False).reshape(shape)
    except KeyError:
        raise BalustradeError(f"{where}: is missing; name the arrays arr_0, arr_1, ...") from None
    except _UNREADABLE as error:
        raise BalustradeError(f"{where}: is damaged ({error})") from None


def _checked_shape(shape: tuple[int, ...], dtype: np.dtype[Any], where: str) -> tuple[int, ...]:
    """Check what can be told before an array is loaded. Return its shape without a batch axis."""
    if dtype.kind not in "fiu":
        content = "pickled objects" if dtype.hasobject else dtype
        raise BalustradeError(f"{where}: holds {content}, not numbers")
    if len(shape) == 5:
        if 1 not in shape[:2]:
            raise BalustradeError(f"{where}: has shape {shape}, which is a batch of sentences")
        shape = (shape[0] * shape[1], *shape[2:])
    if len(shape) != 4 or shape[2] != shape[3] or min(shape) < 1:
        raise BalustradeError(
            f"{where}: has shape {shape}, not layers x heads x n x n (square matrices)"
        )
    if problem := array_problem(shape[0] * shape[1], shape[2]):
        raise BalustradeError(f"{where}: {problem}")
    return shape


def _convert(
    arrays: Iterable[Named], sentences: Sequence[Pieces], subwords: str, values: str
) -> Iterator[tuple[Sentence, Attention]]:
    """Yield each sentence with its probabilities. There is an array for each of `sentences`."""
    converter = _Converter(sentences, subwords, values)
    for (where, array), pieces in zip(arrays, sentences, strict=True):
        try:
            converted = converter.convert(array.astype(np.float64), pieces, where)
        except BalustradeError as error:
            raise BalustradeError(f"{where}: {error}") from None
        yield converted


class _Converter:
    """Converts one sentence after another, and holds them all to what the first ones showed."""

    def __init__(self, sentences: Sequence[Pieces], subwords: str, values: str) -> None:
        check_choice("values", values, ("auto", "logits", "probabilities"))
        self._sentences, self._values = sentences, values
        self._convention = None if subwords == "auto" else Convention.named(subwords)
        self._traits: dict[str, str] = {}
        self._warned = False

    def convert(self, array: Values, pieces: Pieces, where: str) -> tuple[Sentence, Attention]:
        layers, heads, size, _ = array.shape
        if self._convention is None:
            sliced = self._values != "logits" and _value_kind(array) == "sliced"
            self._convention = guess_convention(self._sentences, size == len(pieces) + 1, sliced)
        sentence, kept = self._convention.read(pieces, size)
        all_kept = len(kept) == size
        rows = array if all_kept else array.take(kept, axis=-2)
        cut = array if all_kept else rows.take(kept, axis=-1)
        # Minus infinity is a masked logit, and is fine unless it fills a row.
        if not np.isfinite(rows.max(-1)).all() or not np.isfinite(cut.max(-1)).all():
            raise BalustradeError("holds NaN or infinity")
        self._agree("shape", f"{layers} x {heads} heads")
        self._agree("eos", "an EOS" if sentence.word_of[-1] is None else "no EOS")
        look = _value_kind(rows)
        if size == 1 or self._kind(look, where) == "logits":
            return sentence, _to_float32(_softmax(cut))
        if rows.min() < 0:
            raise BalustradeError("has negative values, which are no probabilities")
        whole = all_kept and look == "distributions"
        return sentence, _to_float32(cut if whole else _renormalised(cut))

    def _kind(self, look: ValueKind, where: str) -> str:
        """Return `logits` or `probabilities`."""
        if self._values != "auto":
            return self._values
        if look == "distorted" and self._traits.get("kind") != "logits":
            raise BalustradeError(
                "looks like probabilities, but some rows sum to more than 1. Was dropout on, or "
                "are the matrices transposed? If all is well, set `values` (--values) to `logits` "
                "or `probabilities`."
            )
        if look == "small logits" and "kind" not in self._traits:
            log.warning("%s: lies in [0, 1], but rows sum to more than 1: read as logits", where)
        kind = "probabilities" if look in ("distributions", "sliced") else "logits"
        self._agree("kind", kind)
        if look == "sliced" and not self._warned:
            log.warning("%s: rows sum to less than 1: renormalised, as probabilities", where)
            self._warned = True
        return kind

    def _agree(self, trait: str, value: str) -> None:
        if self._traits.setdefault(trait, value) != value:
            raise BalustradeError(f"has {value}, but those before have {self._traits[trait]}")


def _value_kind(values: Values) -> ValueKind:
    """Return what a sentence's values look like.

    `sliced` are probabilities that have lost columns. `distorted` ones went through dropout, or
    were transposed. `small logits` lie between 0 and 1, but sum to too much for any of those.
    """
    if values.min() < 0 or not values.any():
        return "logits"
    sums = values.sum(-1)
    if np.abs(sums - 1).max() <= ROW_SUM_TOLERANCE:
        return "distributions"
    if sums.max() <= 1 + ROW_SUM_TOLERANCE:
        return "sliced"
    if sums.mean() <= 1 + DROPOUT_TOLERANCE:
        return "distorted"
    return "small logits" if values.max() <= 1 + ROW_SUM_TOLERANCE else "logits"


def _softmax(logits: Values) -> Values:
    powers: Values = np.exp(logits - logits.max(-1, keepdims=True))
    powers /= powers.sum(-1, keepdims=True)
    return powers


def _renormalised(weights: Values) -> Values:
    """Make each row sum to 1. A row with nothing left attends to itself."""
    filled: Values = weights + (weights.sum(-1, keepdims=True) == 0) * np.eye(weights.shape[-1])
    filled /= filled.sum(-1, keepdims=True)
    return filled


def _to_float32(probabilities: Values) -> Attention:
    """Round to float32 without giving a row a second maximum, which would be a new baluster."""
    rounded = probabilities.astype(np.float32)
    lower = probabilities < probabilities.max(-1, keepdims=True)
    false_ties = lower & (rounded == rounded.max(-1, keepdims=True))
    rounded[false_ties] = np.nextafter(rounded[false_ties], np.float32(0))
    return rounded
