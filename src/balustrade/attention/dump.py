"""The attention dump: an HDF5 file with each sentence's words, subwords and attention.

docs/formats.md describes the layout.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import h5py
import numpy as np
from numpy.typing import NDArray

from balustrade.errors import BalustradeError, check_version
from balustrade.files import StrPath, atomic

FORMAT = "balustrade-attention"
VERSION = 1
EOS_TEXT = "EOS"

# layers x heads x positions x positions; rows are output states, and each sums to 1.
Attention = NDArray[np.float32]


@dataclass(frozen=True)
class Sentence:
    words: list[str]
    subwords: list[str]
    """One for each position, a final EOS included."""
    word_of: list[int | None]
    """The index of each position's word, or None for EOS."""


def write_dump(
    path: StrPath, sentences: Iterable[tuple[Sentence, Attention]], source: Mapping[str, object]
) -> int:
    """Write sentences as they come, and return their number. `source` says where they are from."""
    # Cluster file systems often lack locks, and a dump is never changed once it has its name.
    with atomic(path) as temporary, h5py.File(temporary, "w", locking=False) as file:
        group = file.create_group("attention")
        records: list[str] = []
        for sentence, attention in sentences:
            group.create_dataset(str(len(records)), data=attention, dtype=np.float32)
            records.append(json.dumps(asdict(sentence), ensure_ascii=False))
        if not records:
            raise BalustradeError(f"{path}: there are no sentences to write")
        file.create_dataset("sentences", data=records, dtype=h5py.string_dtype())
        layers, heads = group["0"].shape[:2]
        file.attrs.update(
            format=FORMAT, version=VERSION, layers=layers, heads=heads, source=json.dumps(source)
        )
    return len(records)


class Dump:
    """An open dump. Attention is read a sentence at a time."""

    def __init__(self, path: StrPath) -> None:
        self.path = path
        if not Path(path).is_file():
            raise BalustradeError(f"{path}: no such file")
        try:
            self._file = h5py.File(path, "r", locking=False)
            attributes = self._file.attrs
            if attributes.get("format") != FORMAT:
                raise ValueError("an HDF5 file of another kind")
            check_version(path, attributes["version"], VERSION)
            self.layers, self.heads = int(attributes["layers"]), int(attributes["heads"])
            self.sentences = [Sentence(**json.loads(text)) for text in self._file["sentences"][:]]
            self._group = self._file["attention"]
        except (OSError, KeyError, ValueError, TypeError) as error:
            raise BalustradeError(
                f"{path}: is not a whole attention dump ({error}). "
                "Make one with `balustrade import` or the workflow."
            ) from None

    def attention(self, index: int) -> Attention:
        size = len(self.sentences[index].subwords)
        where = f"{self.path}, sentence {index + 1}"
        try:
            attention = np.asarray(self._group[str(index)][()], dtype=np.float32)
        except (OSError, KeyError) as error:
            raise BalustradeError(f"{where}: is damaged ({error})") from None
        if attention.shape != (self.layers, self.heads, size, size):
            raise BalustradeError(f"{where}: shape {attention.shape} does not fit {size} subwords")
        if not np.isfinite(attention.sum()):
            raise BalustradeError(f"{where}: the attention holds NaN or infinity")
        return attention

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()
