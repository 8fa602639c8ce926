"""One dump, or several of the same sentences, with one list of named heads.

`L2H3` is the third head of the second layer, and `MODEL:L2H3` that of one of several dumps.
A head's index counts layer by layer, and dump by dump.
"""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from balustrade.attention.dump import Attention, Dump, Hardened, Sentence
from balustrade.errors import BalustradeError
from balustrade.files import StrPath

Dumps = StrPath | Sequence[StrPath]
# Names, or one string of them with commas between.
HeadNames = str | Iterable[str]


class Pool:
    def __init__(self, paths: Dumps) -> None:
        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        with ExitStack() as stack:
            self.dumps = [stack.enter_context(Dump(path)) for path in listed]
            self._check()
            prefixes = [f"{name}:" for name in self._models()] if len(listed) > 1 else [""]
            self._stack = stack.pop_all()
        self._by_dump = [
            [f"{prefix}L{i + 1}H{j + 1}" for i in range(dump.layers) for j in range(dump.heads)]
            for prefix, dump in zip(prefixes, self.dumps, strict=True)
        ]
        self.names = [name for names in self._by_dump for name in names]
        self.title = ", ".join(str(path) for path in listed)
        self.stripped = self.dumps[0].stripped

    def _check(self) -> None:
        if not self.dumps:
            raise BalustradeError("no dump was given")
        first = self.dumps[0]
        for other in self.dumps[1:]:
            if len(other) != len(first):
                raise BalustradeError(
                    f"dumps to pool must have the same sentences, but {first.path} has "
                    f"{len(first)} and {other.path} has {len(other)}"
                )

    def _models(self) -> list[str]:
        """The models' names if they differ; else the files' names, or their paths."""
        paths = [Path(dump.path) for dump in self.dumps]
        named = [dump.source.get("name") for dump in self.dumps]
        for names in (
            [name or path.stem for name, path in zip(named, paths, strict=True)],
            [path.stem for path in paths],
            [str(path) for path in paths],
        ):
            names = [name.replace(",", "_") for name in names]
            if len({name.upper() for name in names}) == len(names):
                return names
        raise BalustradeError("the same dump was given twice")

    def __len__(self) -> int:
        return len(self.dumps[0])

    def head_indices(self, chosen: HeadNames) -> tuple[int, ...]:
        """The distinct indices of the chosen heads, in rising order."""
        known = {name.upper(): index for index, name in enumerate(self.names)}
        given = chosen.split(",") if isinstance(chosen, str) else chosen
        names = [name.strip() for name in given if name.strip()]
        unknown = [name for name in names if name.upper() not in known]
        if unknown or not names:
            problem = f"unknown head {unknown[0]!r}" if unknown else "no head was named"
            owner = "this dump has" if len(self.dumps) == 1 else "these dumps have"
            ranges = " and ".join(f"{each[0]} to {each[-1]}" for each in self._by_dump)
            raise BalustradeError(f"{problem}; {owner} {ranges}")
        return tuple(sorted({known[name.upper()] for name in names}))

    def head_names(self, indices: Iterable[int] | None) -> list[str]:
        """None stands for all."""
        return [*self.names] if indices is None else [self.names[index] for index in indices]

    def require_full_matrices(self) -> None:
        for dump in self.dumps:
            dump.require_full_matrices()

    def sentences(self, index: int, same_subwords: bool = False) -> list[Sentence]:
        """The sentence as each dump has it."""
        sentences = [dump.sentence(index) for dump in self.dumps]
        first = sentences[0]
        for dump, other in zip(self.dumps[1:], sentences[1:], strict=True):
            where = f"{self.dumps[0].path} and {dump.path}, sentence {index + 1}"
            if other.words != first.words:
                raise BalustradeError(
                    f"{where}: dumps to pool must have the same words\n"
                    f"  {' '.join(first.words)}\n  {' '.join(other.words)}"
                )
            if same_subwords and other.word_of != first.word_of:
                raise BalustradeError(
                    f"{where}: the subwords differ, and they are the leaves of the protocol "
                    "`paper`. Pool these dumps under `words` or `standard`."
                )
        return sentences

    def read(self, index: int) -> list[tuple[Sentence, Attention | Hardened]]:
        return [(dump.sentence(index), dump.stored(index)) for dump in self.dumps]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()
