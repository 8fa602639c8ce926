"""Writes an attention dump, in the memory of a few sentences."""

import io
import json
from collections.abc import Iterable, Mapping
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from balustrade.attention import dump_format
from balustrade.attention.dump_format import checksum
from balustrade.attention.source import Attention, RowMaxima, Sentence
from balustrade.errors import BalustradeError, cause
from balustrade.files import StrPath, atomic_file
from balustrade.limits import array_problem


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
            dump_format.limit_cache(file)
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
            file.attrs.update(format=dump_format.FORMAT, version=dump_format.VERSION)
            file.attrs.update(layers=shape[0], heads=shape[1], hardened=hardened)
            file.attrs["source"] = json.dumps(origin)
            file.attrs["checksum"] = dump_format.header_checksum(file.attrs, len(checksums))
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
    return np.rec.fromarrays([maxima.cells, maxima.peaks], dtype=dump_format.MAXIMUM)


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
