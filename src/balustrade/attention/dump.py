"""The attention dump: an HDF5 file with each sentence's words, subwords and attention.

docs/formats.md describes the layout. Writing and reading take the memory of a few sentences.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import h5py
import numpy as np
from numpy.typing import NDArray

from balustrade.errors import BalustradeError, check_version
from balustrade.files import StrPath, atomic
from balustrade.limits import array_problem

FORMAT = "balustrade-attention"
VERSION = 1
EOS_TEXT = "EOS"

# layers x heads x positions x positions; rows are output states, and each sums to 1.
Attention = NDArray[np.float32]

_KEPT = np.dtype([("cell", "<u4"), ("peak", "<f4")])
_BLOCK = 128
_METADATA_CACHE_BYTES = 1 << 18
_DAMAGE = (OSError, ValueError, TypeError, RuntimeError, AttributeError, LookupError, MemoryError)


@dataclass(frozen=True)
class Sentence:
    words: list[str]
    subwords: list[str]
    """One for each position, a final EOS included. A sentence that was skipped has none."""
    word_of: list[int | None]
    """The index of each position's word, or None for EOS."""


@dataclass(frozen=True)
class Hardened:
    """What Eq. 1 leaves of a sentence's attention: the maxima, and their places in the array."""

    heads: int
    cells: NDArray[np.uint32]
    peaks: NDArray[np.float32]

    def __len__(self) -> int:
        return self.heads


def write_dump(
    path: StrPath,
    sentences: Iterable[tuple[Sentence, Attention]],
    source: Mapping[str, object],
    hardened: bool = False,
) -> int:
    """Write sentences as they come, and return their number. `source` says where they are from."""
    with atomic(path) as temporary, _open(temporary, "w") as file:
        group = file.create_group("attention")
        records = file.create_dataset("sentences", (0,), h5py.string_dtype(), maxshape=(None,))
        count, shape = 0, None
        for count, (sentence, attention) in enumerate(sentences, 1):
            values = np.asarray(attention, np.float32)
            if sentence.subwords:
                if problem := array_problem(len(values) * values.shape[1], len(sentence.subwords)):
                    raise BalustradeError(f"{path}, sentence {count}: {problem}")
                group.create_dataset(str(count - 1), data=_harden(values) if hardened else values)
                shape = values.shape
            records.resize((count,))
            records[count - 1] = json.dumps(vars(sentence), ensure_ascii=False)
        if not shape:
            raise BalustradeError(f"{path}: there are no sentences to write")
        file.attrs.update(format=FORMAT, version=VERSION, source=json.dumps(source))
        file.attrs.update(layers=shape[0], heads=shape[1], hardened=hardened)
    return count


def _harden(attention: Attention) -> NDArray[Any]:
    peaks = attention.max(axis=-1, keepdims=True, initial=0)
    cells = np.flatnonzero((attention == peaks) & (peaks > 0))
    return np.rec.fromarrays([cells, attention.ravel()[cells]], dtype=_KEPT)


def _open(path: StrPath, mode: str) -> Any:
    # Cluster file systems often lack locks, and a dump is never changed once it has its name.
    file = h5py.File(path, mode, locking=False)
    # HDF5 would otherwise keep about 5 KB for each sentence that it has seen.
    cache = file.id.get_mdc_config()
    cache.set_initial_size = True
    cache.min_size = cache.initial_size = cache.max_size = _METADATA_CACHE_BYTES
    file.id.set_mdc_config(cache)
    return file


class Dump:
    """An open dump. Several threads may read it."""

    def __init__(self, path: StrPath) -> None:
        self.path = path
        if not Path(path).is_file():
            raise BalustradeError(f"{path}: no such file")
        try:
            self._file = _open(path, "r")
            attributes = self._file.attrs
            if attributes.get("format") != FORMAT:
                raise ValueError("an HDF5 file of another kind")
            check_version(path, attributes["version"], VERSION)
            self.layers, self.heads = int(attributes["layers"]), int(attributes["heads"])
            if min(self.layers, self.heads) < 1 or array_problem(self.layers * self.heads, 1):
                raise ValueError(f"it claims {self.layers} layers of {self.heads} heads")
            self.hardened = bool(attributes.get("hardened", False))
            self.source: dict[str, Any] = json.loads(attributes["source"])
            self.stripped = bool(self.source.get("strip_punctuation"))
            self._records, self._group = self._file["sentences"], self._file["attention"].id
            self._count = len(self._records)
        except _DAMAGE as error:
            raise BalustradeError(
                f"{path}: is not a whole attention dump ({error}). "
                "Make one with `balustrade attend`, `balustrade import` or the workflow."
            ) from None
        self._block = lru_cache(maxsize=4)(self._read_block)

    def __len__(self) -> int:
        return self._count

    def sentence(self, index: int) -> Sentence:
        return self._block(index // _BLOCK)[index % _BLOCK]

    def _read_block(self, block: int) -> list[Sentence]:
        try:
            records = self._records[block * _BLOCK : (block + 1) * _BLOCK]
            return [_sentence(json.loads(text)) for text in records]
        except _DAMAGE as error:
            raise BalustradeError(f"{self.path}: its sentences are damaged ({error})") from None

    def require_full_matrices(self) -> None:
        if self.hardened:
            raise BalustradeError(
                f"{self.path}: is hardened: it holds only each row's maximum, which serves only "
                "the method `balusters` under the protocol `paper`. Dump it again in full."
            )

    def attention(self, index: int) -> Attention:
        self.require_full_matrices()
        return np.asarray(self.stored(index))

    def stored(self, index: int) -> Attention | Hardened:
        size = len(self.sentence(index).subwords)
        shape = self.layers, self.heads, size, size
        where = f"{self.path}, sentence {index + 1}"
        if problem := array_problem(self.layers * self.heads, size):
            raise BalustradeError(f"{where}: {problem}")
        try:
            dataset = h5py.h5d.open(self._group, b"%d" % index)
            found, cells = dataset.shape, self.layers * self.heads * size**2
            if not (len(found) == 1 and found[0] <= cells if self.hardened else found == shape):
                raise BalustradeError(f"{where}: shape {found} does not fit {size} subwords")
            values = np.empty(found, _KEPT if self.hardened else np.float32)
            dataset.read(h5py.h5s.ALL, h5py.h5s.ALL, values)
        except _DAMAGE as error:
            raise BalustradeError(f"{where}: is damaged ({error})") from None
        probabilities = values["peak"] if self.hardened else values
        # As whole numbers, the floats from 0 to 1.5 lie below all others, NaN included.
        if probabilities.view(np.uint32).max(initial=0) > 0x3FC00000 and not (
            probabilities.min() >= 0 and probabilities.max() <= 1.5
        ):
            raise BalustradeError(f"{where}: holds NaN, or other values that are no probabilities")
        if not self.hardened:
            return values
        if not (np.diff(values["cell"].astype(np.int64), append=cells) > 0).all():
            raise BalustradeError(f"{where}: is damaged (its cells are out of order)")
        return Hardened(self.layers * self.heads, values["cell"], values["peak"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()


def _sentence(record: Any) -> Sentence:
    """The kernels check no bounds, so the positions must run through the words in order."""
    sentence = Sentence(**record)
    "".join(sentence.words + sentence.subwords).encode()  # an error unless they are all text
    owners = sentence.word_of[: -1 if sentence.word_of[-1:] == [None] else None]
    covered = [*range(len(sentence.words))] if sentence.subwords else []
    in_order = sorted(record["word_of"][: len(owners)]) == owners
    if len(sentence.word_of) != len(sentence.subwords) or not in_order or {*owners} != {*covered}:
        raise ValueError("a sentence's subwords do not fit its words")
    return sentence
