"""Reads an attention dump: an HDF5 file with each sentence's words, subwords and attention."""

import io
import json
import struct
import weakref
import zlib
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import h5py
import numpy as np
from pydantic import TypeAdapter

from balustrade.attention.source import Attention, ModelAttention, RowMaxima, Sentence, States
from balustrade.support.errors import BalustradeError, check_version
from balustrade.support.files import StrPath
from balustrade.support.limits import array_problem
from balustrade.treebanks.reference import Verbatim

FORMAT = "balustrade-attention"
VERSION = 4
# One of the row maxima that a small dump keeps.
MAXIMUM = np.dtype([("cell", "<u4"), ("peak", "<f4")])

_METADATA_CACHE_BYTES = 1 << 18
# So many sentences' records are read at a time.
_BLOCK = 128
_VERBATIM = TypeAdapter(Verbatim)
# What reading a damaged file may raise.
_DAMAGE = (
    *(OSError, ValueError, TypeError, RuntimeError, AttributeError),
    *(LookupError, MemoryError, OverflowError),
)
# HDF5 keeps strings in global heaps, which have no checksums.
_HEAP_SIGNATURE = b"GCOL\x01"
# A heap's header ends in its size. An entry's starts with its number, and ends in its size.
_HEAP_HEADER = struct.Struct("<H6xQ")


class Dump(ModelAttention):
    """An open dump."""

    def __init__(self, path: StrPath) -> None:
        if not Path(path).is_file():
            raise BalustradeError(f"{path}: no such file")
        opened = ExitStack()
        self._close = weakref.finalize(self, opened.close)
        try:
            checked = opened.enter_context(_HeapCheckingFile(path))
            self._file = opened.enter_context(h5py.File(checked, "r"))
            # The arrays need no heap, and are read directly. Cluster file systems often lack
            # locks, and a dump never changes once it has its name.
            direct = opened.enter_context(h5py.File(path, "r", locking=False))
            limit_cache(self._file)
            limit_cache(direct)
            attributes = self._file.attrs
            if attributes.get("format") != FORMAT:
                raise ValueError("an HDF5 file of another kind")
            check_version(path, attributes["version"], VERSION)
            layers, per_layer = int(attributes["layers"]), int(attributes["heads"])
            if min(layers, per_layer) < 1 or array_problem(layers * per_layer, 1):
                raise ValueError(f"it claims {layers} layers of {per_layer} heads")
            origin = dict(json.loads(attributes["source"]))
            hardened = bool(attributes.get("hardened", False))
            self._records, self._group = self._file["sentences"], direct["attention"].id
            self._count = len(self._records)
            if attributes["version"] > 3 and attributes["state_layers"]:
                self.states_shape = int(attributes["state_layers"]), int(attributes["state_width"])
                self._states = direct["states"].id
            self._checksums = self._read_checksums() if attributes["version"] > 1 else None
        except _DAMAGE as error:
            self._close()
            if "already open" in str(error):
                raise BalustradeError(
                    f"{path}: is open for writing, as in h5py, or was not closed after that"
                ) from None
            if "file locking" in str(error):
                raise BalustradeError(
                    f"{path}: is open in h5py with file locking. Close it there, or open it with "
                    "`locking=False`."
                ) from None
            raise BalustradeError(
                f"{path}: is not a whole attention dump ({error}). "
                "Make one with `balustrade attend`, `balustrade import` or the workflow."
            ) from None
        super().__init__(str(path), layers, per_layer, origin, hardened)
        self._block = lru_cache(maxsize=4)(self._read_block)

    def _read_checksums(self) -> Any:
        """Return the checksums of each sentence's record, its attention and any states."""
        attributes = self._file.attrs
        if attributes["checksum"] != header_checksum(attributes, self._count):
            raise ValueError("its description does not match its checksum")
        return self._file["checksums"][: self._count]

    def _verify(self, index: int, column: int, content: Any) -> None:
        if self._checksums is None:  # version 1 has none
            return
        if self._checksums[index, column] != checksum(index, content):
            raise ValueError(f"sentence {index + 1} does not match its checksum")

    @property
    def short_title(self) -> str:
        return Path(self.title).stem

    def __len__(self) -> int:
        return self._count

    def sentence(self, index: int) -> Sentence:
        return self._block(index // _BLOCK)[index % _BLOCK]

    def _read_block(self, block: int) -> list[Sentence]:
        try:
            records = self._records[block * _BLOCK : (block + 1) * _BLOCK]
            for index, text in enumerate(records, block * _BLOCK):
                self._verify(index, 0, text)
            return [_sentence(json.loads(text)) for text in records]
        except _DAMAGE as error:
            raise BalustradeError(f"{self.title}: its sentences are damaged ({error})") from None

    def stored(self, index: int) -> Attention | RowMaxima:
        size, heads = len(self.sentence(index).subwords), len(self.heads)
        where, cells = f"{self.title}, sentence {index + 1}", heads * size**2
        if problem := array_problem(heads, size):
            raise BalustradeError(f"{where}: {problem}")
        try:
            dataset = h5py.h5d.open(self._group, b"%d" % index)
            if self.maxima_only:
                fits = len(dataset.shape) == 1 and dataset.shape[0] <= cells
            else:
                fits = dataset.shape == (self.layers, self.per_layer, size, size)
            if not fits:
                raise BalustradeError(
                    f"{where}: shape {dataset.shape} does not fit {size} subwords"
                )
            values = np.empty(dataset.shape, MAXIMUM if self.maxima_only else np.float32)
            dataset.read(h5py.h5s.ALL, h5py.h5s.ALL, values)
            self._verify(index, 1, values)
        except _DAMAGE as error:
            raise BalustradeError(f"{where}: is damaged ({error})") from None
        probabilities = values["peak"] if self.maxima_only else values
        # A NaN fails both comparisons.
        if not (probabilities.min(initial=0) >= 0 and probabilities.max(initial=0) <= 1.5):
            raise BalustradeError(f"{where}: holds NaN, or other values that are no probabilities")
        if not self.maxima_only:
            return values
        if not (np.diff(values["cell"].astype(np.int64), append=cells) > 0).all():
            raise BalustradeError(f"{where}: is damaged (its cells are out of order)")
        return RowMaxima(heads, values["cell"], values["peak"])

    def states(self, index: int) -> States:
        layers, width = self.states_shape
        if not layers:
            return super().states(index)
        shape = layers, len(self.sentence(index).words), width
        try:
            dataset = h5py.h5d.open(self._states, b"%d" % index)
            if dataset.shape != shape:
                raise ValueError(f"its states have the shape {dataset.shape}, and not {shape}")
            values = np.empty(shape, np.float16)
            dataset.read(h5py.h5s.ALL, h5py.h5s.ALL, values)
            self._verify(index, 2, values)
            if not np.isfinite(values).all():
                raise ValueError("its states hold NaN")
        except _DAMAGE as error:
            raise BalustradeError(
                f"{self.title}, sentence {index + 1}: is damaged ({error})"
            ) from None
        return values

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._close()


def checksum(index: int, content: Any) -> int:
    """Return the CRC-32 of a sentence's bytes. It starts from the sentence's number."""
    return zlib.crc32(content, index + 1)


def header_checksum(attributes: Any, sentences: int) -> int:
    values = [attributes[name] for name in ("layers", "heads", "hardened", "source")]
    if attributes["version"] > 3:
        values += [attributes["state_layers"], attributes["state_width"]]
    return checksum(sentences, " ".join(map(str, values)).encode())


def limit_cache(file: h5py.File) -> None:
    """Stop HDF5 from keeping about 5 KB for each sentence that it has seen."""
    cache = file.id.get_mdc_config()
    cache.set_initial_size = True
    cache.min_size = cache.initial_size = cache.max_size = _METADATA_CACHE_BYTES
    file.id.set_mdc_config(cache)


def _sentence(record: Any) -> Sentence:
    """Return the sentence, once it is checked: the kernels check no bounds themselves."""
    multiword = {int(word): parts for word, parts in record.get("multiword", {}).items()}
    verbatim = _VERBATIM.validate_python(record["verbatim"]) if "verbatim" in record else None
    sentence = Sentence(**record | {"multiword": multiword, "verbatim": verbatim})
    "".join(sentence.words + sentence.subwords).encode()  # an error unless they are all text
    owners = sentence.word_of[: -1 if sentence.word_of[-1:] == [None] else None]
    covered = [*range(len(sentence.words))] if sentence.subwords else []
    in_order = sorted(record["word_of"][: len(owners)]) == owners
    if len(sentence.word_of) != len(sentence.subwords) or not in_order or {*owners} != {*covered}:
        raise ValueError("a sentence's subwords do not fit its words")
    return sentence


class _HeapCheckingFile(io.FileIO):
    """A file for h5py to read, which refuses a damaged heap before HDF5 sees it."""

    def readinto(self, buffer: Any) -> int:
        start = self.tell()
        count = super().readinto(buffer) or 0
        if bytes(buffer[: len(_HEAP_SIGNATURE)]) == _HEAP_SIGNATURE:
            self._check_heap(start)
            self.seek(start + count)
        return count

    def _check_heap(self, start: int) -> None:
        """Walk over the entries as HDF5 will: each must lead to a later one."""
        end = start + self._header(start)[1]
        place = start + _HEAP_HEADER.size
        while place + _HEAP_HEADER.size <= end:
            number, size = self._header(place)
            # Entry 0 is the free space, and its size includes its header. Others are padded to 8.
            step = size if number == 0 else _HEAP_HEADER.size + (size + 7) // 8 * 8
            if not 0 < step <= end - place:
                raise ValueError("its text is damaged")
            place += step

    def _header(self, place: int) -> tuple[int, int]:
        self.seek(place)
        if len(header := self.read(_HEAP_HEADER.size)) < _HEAP_HEADER.size:
            raise ValueError("its text is cut off")
        return _HEAP_HEADER.unpack(header)
