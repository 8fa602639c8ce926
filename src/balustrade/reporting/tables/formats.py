"""Writes a table: every column as TSV, and a shape for people as Markdown and LaTeX."""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from balustrade.files import StrPath, write_lines
from balustrade.reporting.names import UNDETERMINED
from balustrade.reporting.tables import latex
from balustrade.reporting.tables.spreadsheets import without_formulas


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    title: str
    cells: pd.DataFrame
    """Text for people. Its first `labels` columns are names, and the others numbers."""
    labels: int
    note: str
    more: str = ""
    """What else the TSV file has. A paper has no such file, so LaTeX leaves this out."""

    def __post_init__(self) -> None:
        """People get no column of languages where none is known."""
        if "language" in self.cells and {*self.cells["language"]} <= {UNDETERMINED, ""}:
            object.__setattr__(self, "cells", self.cells.drop(columns="language"))
            object.__setattr__(self, "labels", self.labels - 1)

    def write(self, folder: StrPath, name: str) -> None:
        frame = without_formulas(self.frame)
        tsv = frame.to_csv(sep="\t", index=False, float_format="%.4f", lineterminator="\n")
        texts = {"tsv": tsv.removesuffix("\n"), "md": self._markdown(), "tex": self._latex(name)}
        for suffix, text in texts.items():
            write_lines(Path(folder, f"{name}.{suffix}"), [text])

    def _markdown(self) -> str:
        note = wrap(escape_markdown(" ".join(f"{self.note} {self.more}".split())))
        return f"**{escape_markdown(self.title)}**\n\n{self._grid()}\n\n{note}"

    def _latex(self, name: str) -> str:
        """Return floats that the paper numbers itself. The first has the label `tab:NAME`."""
        caption = f"{re.sub(r'^Table .: ', '', self.title)} {self.note}"
        header, rows = [*map(str, self.cells)], self.cells.astype(str).to_numpy().tolist()
        return latex.floats(header, rows, self.labels, caption, f"tab:{name}")

    def _grid(self) -> str:
        return (
            "Nothing was measured." if self.cells.empty else markdown_grid(self.cells, self.labels)
        )


def markdown_grid(cells: pd.DataFrame, labels: int) -> str:
    """The first `labels` columns are names, and the others numbers."""
    cells = cells.map(escape_markdown).rename(columns=escape_markdown)
    alignment = ["left" if column < labels else "right" for column in range(cells.shape[1])]
    return cells.to_markdown(index=False, colalign=alignment, disable_numparse=True)


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_|<>$&]|\[(?![-+]?\d[\d.]*, )", r"\\\g<0>", text)


def wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, 100, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )


def frame_of(lines: Iterable[dict[str, object]], if_empty: Sequence[str]) -> pd.DataFrame:
    """Return the lines as a frame. With no lines, it has the columns `if_empty`."""
    frame = pd.DataFrame(lines)
    return pd.DataFrame(columns=list(if_empty)) if frame.empty else frame


def cells(frame: pd.DataFrame, columns: Mapping[str, tuple[str, str]]) -> pd.DataFrame:
    """Return the given columns as text. Each comes with its heading and its format."""
    return pd.DataFrame(
        {
            heading: ["n/a" if pd.isna(value) else form.format(value) for value in frame[column]]
            for column, (heading, form) in columns.items()
            if not frame.empty
        }
    )


def spread(frame: pd.DataFrame, rows: Sequence[str], column: str, text: str) -> pd.DataFrame:
    """Give each value of `column` a column. Rows and columns keep the order that they came in."""
    table: dict[tuple[Any, ...], dict[Any, Any]] = {}
    for row in frame.to_dict("records"):
        key = tuple(row[name] for name in rows)
        table.setdefault(key, dict(zip(rows, key, strict=True)))[row[column]] = text.format_map(row)
    return pd.DataFrame(list(table.values())).fillna("")


def grouped(frame: pd.DataFrame, column: str) -> pd.DataFrame:
    """Put rows with equal values together, and otherwise in the order that they came."""
    return frame.iloc[pd.factorize(frame[column])[0].argsort(kind="stable")]
