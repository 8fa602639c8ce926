"""Writes a table: every column as TSV, and a shape for people as Markdown and LaTeX."""

import math
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Formatter
from typing import Any

import pandas as pd

from balustrade.reporting.names import UNDETERMINED
from balustrade.support.files import StrPath, write_lines

# One line of a table, by its columns' names. A name that starts with `_` is left out of the TSV
# file: it holds text that only people are shown.
Line = dict[str, object]

_FORMULA_START = re.compile(r"^([=+\-@\t\r])")
# To a spreadsheet, an apostrophe before a cell says that it is text.
_AS_TEXT = r"'\1"


def without_formulas(frame: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before each text that a spreadsheet would take for a formula."""
    marked = frame.replace(_FORMULA_START, _AS_TEXT, regex=True)
    return marked.rename(columns=lambda heading: _FORMULA_START.sub(_AS_TEXT, str(heading)))


Row = Sequence[str]

PACKAGES = r"% Needs \usepackage{booktabs,graphicx}."
# In characters: what a column of a two-column paper holds, and what a page holds once the table
# has been shrunk a little. Longer text than `CELL` is wrapped.
COLUMN, PAGE, CELL = 50, 145, 48
# The space between two columns, in characters, and the lines of one float.
GAP, LINES = 2, 32

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"`": r"\textasciigrave{}", "“": "``", "”": "''", '"': "''"}
    | {"→": r"$\rightarrow$", "×": r"$\times$", "≥": r"$\geq$", "≤": r"$\leq$"}
)


def floats(header: Row, rows: Sequence[Row], labels: int, caption: str, label: str) -> str:
    """Return the table. Every float repeats the first `labels` columns, which are names."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    parts = [
        _tabular([header, *own], columns, widths, labels)
        for columns in _column_groups(widths, labels)
        for own in _row_groups(rows)
    ]
    wide = sum(width + GAP for width in widths) > COLUMN
    name = "table*" if wide else "table"
    # A path or a signature may be longer than a line.
    breakable = re.sub(r"/|\\textbar\{\}", r"\g<0>\\allowbreak{}", escape(caption))
    first = f"\\caption{{{breakable}}}\n\\label{{{label}}}"
    later = f"\\caption{{Table~\\ref{{{label}}}, continued.}}"
    lines = [PACKAGES]
    for number, part in enumerate(parts or ["Nothing was measured."]):
        lines += [f"\\begin{{{name}}}", r"\centering\small", part]
        lines += [later if number else first, f"\\end{{{name}}}"]
    return "\n".join(lines)


def escape(text: str) -> str:
    """Return LaTeX that prints the text as it is, on one line and with real minus signs."""
    quoted = re.sub(r'(?<![^\s(])"', "“", " ".join(text.split()))
    escaped = re.sub(r"-(?=-)", "-{}", quoted.translate(_ESCAPES))
    return re.sub(r"(?<![^\s\[(])-(?=\d)", "$-$", escaped)


def _column_groups(widths: Sequence[int], labels: int) -> Iterator[list[int]]:
    """Yield the places of the columns that stand side by side."""
    group = list(range(labels))
    for column in range(labels, len(widths)):
        width = sum(min(widths[each], CELL) + GAP for each in [*group, column])
        if width > PAGE and len(group) > labels:
            yield group
            group = list(range(labels))
        group.append(column)
    yield group


def _row_groups(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """Yield the rows in the fewest parts, of about equal height."""
    heights = [max(1, math.ceil(max(map(len, row)) / CELL)) for row in rows]
    if not rows:
        return
    goal = sum(heights) / math.ceil(sum(heights) / LINES)
    start = 0
    for end in range(1, len(rows) + 1):
        if sum(heights[start:end]) >= goal or end == len(rows):
            yield rows[start:end]
            start = end


def _tabular(rows: Sequence[Row], columns: list[int], widths: Sequence[int], labels: int) -> str:
    """Return the given columns, shrunk if they are wider than the line. Row 0 is the header."""

    def alignment(column: int) -> str:
        if widths[column] > CELL:
            return f"p{{{CELL * 0.6:.0f}em}}"
        return "l" if column < labels else "r"

    def line(row: Row) -> str:
        text = " & ".join(escape(row[column]) for column in columns)
        # The end of the row above would take these for its own arguments.
        return f"{{}}{text} \\\\" if text.startswith(("[", "*")) else f"{text} \\\\"

    header, *body = map(line, rows)
    return "\n".join(
        [
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            f"\\begin{{tabular}}{{{''.join(map(alignment, columns))}}}",
            *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}}",
        ]
    )


@dataclass(frozen=True)
class Table:
    """One table, in its two forms."""

    frame: pd.DataFrame
    """Every line and column, for the TSV file."""
    title: str
    cells: pd.DataFrame
    """Text for people. Its first `labels` columns are names, and the others numbers."""
    labels: int
    note: str
    more: str = ""
    """What else the TSV file has. A paper has no such file, so LaTeX leaves this out."""

    def __post_init__(self) -> None:
        """Hide the column of languages from people if no language is known."""
        if "language" in self.cells and {*self.cells["language"]} <= {UNDETERMINED, ""}:
            object.__setattr__(self, "cells", self.cells.drop(columns="language"))
            object.__setattr__(self, "labels", self.labels - 1)

    def write(self, folder: StrPath, name: str) -> None:
        frame = without_formulas(self.frame)
        tsv = frame.to_csv(sep="\t", index=False, float_format="%.4f", lineterminator="\n")
        texts = {"tsv": tsv.removesuffix("\n"), "md": self._markdown(), "tex": self._latex(name)}
        for suffix, text in texts.items():
            write_lines(Path(folder, f"{name}.{suffix}"), [text])

    def shown(self) -> dict[str, object]:
        """Return what the report's pages show of it."""
        header, *rows = self._rows()
        return {
            "title": self.title,
            "header": header,
            "rows": rows,
            "labels": self.labels,
            "note": self._whole_note(),
        }

    def _rows(self) -> list[list[str]]:
        """Return the header and then each row of `cells`."""
        return [[*map(str, self.cells)], *self.cells.astype(str).to_numpy().tolist()]

    def _whole_note(self) -> str:
        return " ".join(f"{self.note} {self.more}".split())

    def _markdown(self) -> str:
        note = wrap(escape_markdown(self._whole_note()))
        return f"**{escape_markdown(self.title)}**\n\n{self._grid()}\n\n{note}"

    def _latex(self, name: str) -> str:
        """Return floats that the paper numbers itself. The first has the label `tab:NAME`."""
        caption = f"{re.sub(r'^Table .: ', '', self.title)} {self.note}"
        header, *rows = self._rows()
        return floats(header, rows, self.labels, caption, f"tab:{name}")

    def _grid(self) -> str:
        if self.cells.empty:
            return "Nothing was measured."
        text = self.cells.map(escape_markdown).rename(columns=escape_markdown)
        sides = ["left" if column < self.labels else "right" for column in range(text.shape[1])]
        return text.to_markdown(index=False, colalign=sides, disable_numparse=True)


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_|<>$&]|\[(?![-+]?\d[\d.]*, )", r"\\\g<0>", text)


def wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, 100, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )


def frame_of(lines: Iterable[Line], if_empty: Sequence[str] = ()) -> pd.DataFrame:
    """Return the lines as the TSV file has them. With no lines, it has the columns `if_empty`."""
    frame = pd.DataFrame(lines)
    if frame.empty:
        return pd.DataFrame(columns=list(if_empty))
    return frame[[name for name in frame if not str(name).startswith("_")]]


def cells(lines: Iterable[Mapping[Any, object]], columns: Mapping[str, str]) -> pd.DataFrame:
    """Return the lines as text for people. `columns` has a format string for each heading."""
    return pd.DataFrame(
        {heading: cell(line, form) for heading, form in columns.items()} for line in lines
    )


def cell(line: Mapping[Any, Any], form: str) -> str:
    """Fill a format string from a line; or return `n/a`, if a value that it needs is missing."""
    needed = (line.get(name) for _, name, _, _ in Formatter().parse(form) if name)
    return "n/a" if any(map(pd.isna, needed)) else form.format_map(line)


def pivot(frame: pd.DataFrame, rows: Sequence[str], column: str, text: str) -> pd.DataFrame:
    """Give each value of `column` a column. Rows and columns keep the order that they came in."""
    table: dict[tuple[Any, ...], dict[Any, Any]] = {}
    for row in frame.to_dict("records"):
        key = tuple(row[name] for name in rows)
        table.setdefault(key, dict(zip(rows, key, strict=True)))[row[column]] = text.format_map(row)
    return pd.DataFrame(list(table.values())).fillna("")


def grouped(frame: pd.DataFrame, column: str) -> pd.DataFrame:
    """Put rows with equal values together, and otherwise in the order that they came."""
    return frame.iloc[pd.factorize(frame[column])[0].argsort(kind="stable")]
