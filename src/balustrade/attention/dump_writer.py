"""Writes an attention dump, or holds the same attention in memory."""

import io
import json
from collections.abc import Iterable, Mapping
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from balustrade.attention.dump import (
    FORMAT,
    MAXIMUM,
    VERSION,
    checksum,
    header_checksum,
    limit_cache,
)
from balustrade.attention.source import Attention, ModelAttention, RowMaxima, Sentence
from balustrade.support.errors import BalustradeError, array_problem, cause
from balustrade.support.files import StrPath, atomic_file


def write_dump(
    path: StrPath,
    sentences: Iterable[tuple[Sentence, Attention]],
    origin: Mapping[str, object],
    hardened: bool = False,
) -> int:
    """Write sentences as they come, and return their number. `origin` says where they are from."""
    with atomic_file(path) as temporary, _ShieldedFile(temporary, "w+") as disk:
        # From this version on, HDF5's own structures have checksums too.
        with h5py.File(disk, "w", libver=("v110", "v110")) as file:
            limit_cache(file)
            group = file.create_group("attention")
            records = file.create_dataset("sentences", (0,), h5py.string_dtype(), maxshape=(None,))
            checksums, shape = [], None
            for index, (sentence, attention) in enumerate(sentences):
                record, values = _record(sentence), np.ascontiguousarray(attention, "<f4")
                if sentence.subwords:
                    shape = values.shape
                    if problem := array_problem(shape[0] * shape[1], len(sentence.subwords)):
                        raise BalustradeError(f"{path}, sentence {index + 1}: {problem}")
                    values = _maxima(values) if hardened else values
                    group.create_dataset(str(index), data=values)
                records.resize((index + 1,))
                records[index] = record
                checksums.append([checksum(index, record), checksum(index, values)])
                disk.check(path)
            if not shape:
                raise BalustradeError(f"{path}: there are no sentences to write")
            file["checksums"] = np.array(checksums, "<u4")
            file.attrs.update(format=FORMAT, version=VERSION)
            file.attrs.update(layers=shape[0], heads=shape[1], hardened=hardened)
            file.attrs["source"] = json.dumps(origin)
            file.attrs["checksum"] = header_checksum(file.attrs, len(checksums))
        disk.check(path)
    return len(checksums)


def _record(sentence: Sentence) -> bytes:
    fields = vars(sentence).copy()
    if not sentence.multiword:
        del fields["multiword"]
    if not sentence.verbatim:
        del fields["verbatim"]
    return json.dumps(fields, ensure_ascii=False, default=vars).encode()


def _maxima(attention: Attention) -> NDArray[Any]:
    maxima = RowMaxima.of(attention)
    return np.rec.fromarrays([maxima.cells, maxima.peaks], dtype=MAXIMUM)


class _ShieldedFile(io.FileIO):
    """A file that keeps a failure to write from HDF5, which crashes when it closes after one."""

    _error: OSError | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data).cast("B")
        size = len(rest)
        try:
            while rest:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self._error = error
        return size

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self._error = error
            return size or 0

    def check(self, path: StrPath) -> None:
        """Raise the failure, if there was one."""
        if self._error:
            raise BalustradeError(f"{path}: cannot be written: {cause(self._error)}")


class AttentionInMemory(ModelAttention):
    def __init__(
        self, sentences: Iterable[tuple[Sentence, Attention]], origin: dict[str, object]
    ) -> None:
        self._read = [(each, np.ascontiguousarray(own, np.float32)) for each, own in sentences]
        shapes = [attention.shape for sentence, attention in self._read if sentence.subwords]
        if not shapes:
            raise BalustradeError("there are no sentences to keep")
        title = str(origin.get("name") or "attention")
        super().__init__(title, shapes[0][0], shapes[0][1], origin, maxima_only=False)

    def __len__(self) -> int:
        return len(self._read)

    def __repr__(self) -> str:
        shape = f"{self.layers} layers of {self.per_layer} heads"
        return f"<{self.title}: {len(self)} sentences, {shape}>"

    def sentence(self, index: int) -> Sentence:
        return self._read[index][0]

    def stored(self, index: int) -> Attention:
        return self._read[index][1]

    def save(self, path: StrPath, *, hardened: bool = False) -> None:
        """Write it as a dump."""
        write_dump(path, self._read, self.origin, hardened)
