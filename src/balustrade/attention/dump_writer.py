"""Writes an attention dump, or holds the same attention in memory."""

import io
import json
from collections.abc import Iterable, Mapping
from itertools import starmap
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
from balustrade.attention.source import (
    Attended,
    Attention,
    ModelAttention,
    RowMaxima,
    Sentence,
    States,
)
from balustrade.support.errors import BalustradeError, cause
from balustrade.support.files import StrPath, atomic_file
from balustrade.support.limits import array_problem

Entries = Iterable[Attended | tuple[Sentence, Attention]]


class AttentionInMemory(ModelAttention):
    """A model's attention as `attend` returns it when it has no output."""

    def __init__(self, sentences: Entries, origin: dict[str, object]) -> None:
        self._read = [
            each._replace(attention=np.ascontiguousarray(each.attention, np.float32))
            for each in starmap(Attended, sentences)
        ]
        first = next((each for each in self._read if each.sentence.subwords), None)
        if first is None:
            raise BalustradeError("there are no sentences to keep")
        title, shape = str(origin.get("name") or "attention"), first.attention.shape
        super().__init__(title, shape[0], shape[1], origin, maxima_only=False)
        if first.states is not None:
            self.states_shape = len(first.states), first.states.shape[-1]

    def __len__(self) -> int:
        return len(self._read)

    def __repr__(self) -> str:
        shape = f"{self.layers} layers of {self.per_layer} heads"
        return f"<{self.title}: {len(self)} sentences, {shape}>"

    def sentence(self, index: int) -> Sentence:
        return self._read[index].sentence

    def stored(self, index: int) -> Attention:
        return self._read[index].attention

    def states(self, index: int) -> States:
        states = self._read[index].states
        return super().states(index) if states is None else states

    def save(self, path: StrPath, *, hardened: bool = False) -> None:
        """Write it as a dump."""
        write_dump(path, self._read, self.origin, hardened)


def write_dump(
    path: StrPath,
    sentences: Entries,
    origin: Mapping[str, object],
    hardened: bool = False,
) -> int:
    """Write sentences as they come, and return their number. `origin` says where they are from."""
    with atomic_file(path) as temporary, _ShieldedFile(temporary, "w+") as disk:
        # From this version on, HDF5's own structures have checksums too.
        with h5py.File(disk, "w", libver=("v110", "v110")) as file:
            limit_cache(file)
            group, of_states = file.create_group("attention"), file.create_group("states")
            records = file.create_dataset("sentences", (0,), h5py.string_dtype(), maxshape=(None,))
            checksums, shape, states_shape = [], None, (0, 0)
            for index, (sentence, attention, states) in enumerate(starmap(Attended, sentences)):
                record, values = _record(sentence), np.ascontiguousarray(attention, "<f4")
                if sentence.subwords:
                    shape = values.shape
                    if problem := array_problem(shape[0] * shape[1], len(sentence.subwords)):
                        raise BalustradeError(f"{path}, sentence {index + 1}: {problem}")
                    values = _maxima(values) if hardened else values
                    group.create_dataset(str(index), data=values)
                if states is not None:
                    states_shape = len(states), states.shape[-1]
                    of_states.create_dataset(str(index), data=states)
                records.resize((index + 1,))
                records[index] = record
                contents = record, values, b"" if states is None else states
                checksums.append([checksum(index, content) for content in contents])
                disk.check(path)
            if not shape:
                raise BalustradeError(f"{path}: there are no sentences to write")
            file["checksums"] = np.array(checksums, "<u4")
            file.attrs.update(format=FORMAT, version=VERSION)
            file.attrs.update(layers=shape[0], heads=shape[1], hardened=hardened)
            file.attrs.update(state_layers=states_shape[0], state_width=states_shape[1])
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
