"""Writes the tables: every column as TSV, and the paper's shape as Markdown and LaTeX."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from balustrade.files import StrPath, write_lines
from balustrade.report import tables
from balustrade.report.tables import Record

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


@dataclass(frozen=True)
class Shown:
    """A table for people. Its first `labels` columns are text, and the others numbers."""

    title: str
    cells: pd.DataFrame
    labels: int
    note: str

    def markdown(self) -> str:
        note = textwrap.fill(_escape_markdown(self.note), 100, break_on_hyphens=False)
        return (
            f"**{self.title}**\n\n{self._grid(self.cells.map(_escape_markdown), 'pipe')}\n\n{note}"
        )

    def latex(self) -> str:
        """A `table` environment, which needs the package booktabs."""
        caption = f"{self.title.partition(': ')[2]} {self.note}".translate(_LATEX)
        grid = self._grid(self.cells, "latex_booktabs")
        return f"\\begin{{table}}\n\\centering\n{grid}\n\\caption{{{caption}}}\n\\end{{table}}"

    def _grid(self, cells: pd.DataFrame, style: str) -> str:
        alignment = ["left"] * self.labels + ["right"] * (cells.shape[1] - self.labels)
        return cells.to_markdown(
            index=False, tablefmt=style, colalign=alignment, disable_numparse=True
        )


def write_bleu(folder: StrPath, systems: Sequence[Record]) -> None:
    frame = tables.bleu_table(systems)
    _write(Path(folder, "bleu"), frame, _show_bleu(frame))


def write_trees(folder: StrPath, scores: Sequence[Record], references: Sequence[Record]) -> None:
    frame = tables.trees_table(scores, references)
    _write(Path(folder, "trees"), frame, _show_trees(frame, _name_references(references)))


def write_selection(
    folder: StrPath, selections: Sequence[Record], references: Sequence[Record]
) -> None:
    """Tables 3 and 4."""
    sources = _name_references(references)
    gains, layers = tables.selection_table(selections), tables.layers_table(selections)
    _write(Path(folder, "selection"), gains, _show_selection(gains, sources))
    _write(Path(folder, "layers"), layers, _show_layers(layers, sources))


def _write(stem: Path, frame: pd.DataFrame, shown: Shown) -> None:
    tsv = frame.to_csv(sep="\t", index=False, float_format="%.4f", lineterminator="\n")
    write_lines(stem.with_suffix(".tsv"), [tsv.removesuffix("\n")])
    write_lines(stem.with_suffix(".md"), [shown.markdown()])
    write_lines(stem.with_suffix(".tex"), [shown.latex()])


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_|<>\[\]$]", r"\\\g<0>", text)


def _cells(frame: pd.DataFrame, columns: Mapping[str, tuple[str, str]]) -> pd.DataFrame:
    """The given columns as text; each comes with its heading and its format."""
    return pd.DataFrame(
        {
            heading: ["n/a" if pd.isna(value) else form.format(value) for value in frame[column]]
            for column, (heading, form) in columns.items()
        }
    )


def _name_references(references: Sequence[Record]) -> str:
    text = "{language}: {name} ({kind}; {sentences} scored, {0} skipped)."
    named = (text.format(sum(each["skipped"].values()), **each) for each in references)
    return " ".join(["References.", *named])


def _show_bleu(frame: pd.DataFrame) -> Shown:
    columns = {
        "system": ("system", "{}"),
        "bleu": ("BLEU", "{:.1f}"),
        "copy_bleu": ("copying the source", "{:.1f}"),
    }
    note = f"Greedy decoding. sacreBLEU signature: {', '.join(frame['signature'].unique())}"
    return Shown("Table 1: BLEU on the evaluation set.", _cells(frame, columns), 1, note)


def _show_trees(frame: pd.DataFrame, sources: str) -> Shown:
    columns = {
        "language": ("language", "{}"),
        "system": ("system", "{}"),
        "precision": ("precision", "{:.1f}%"),
        "recall": ("recall", "{:.1f}%"),
        "f1": ("F1", "{:.1f}%"),
    }
    title = "Table 2: Trees from all heads, and baselines, against the reference trees."
    return Shown(title, _cells(frame, columns), 2, sources)


def _show_selection(frame: pd.DataFrame, sources: str) -> Shown:
    columns = {
        "system": ("system", "{}"),
        "direction": ("search", "{}"),
        "head_count": ("heads", "{}"),
        "precision_gain": ("precision", "{:+.2f}"),
        "recall_gain": ("recall", "{:+.2f}"),
        "f1_gain": ("F1", "{:+.2f}"),
        "heldout_f1_gain": ("held-out F1", "{:+.2f}"),
    }
    named = frame.sort_values("direction", kind="stable")
    named["direction"] = named["direction"].map({"add": "addition", "remove": "ablation"})
    note = (
        f"Heads were chosen on each language's first {frame['selected_on'].max()} sentences. As in "
        f"the paper, the gains count those too; held-out F1 counts only the others. {sources}"
    )
    title = "Table 3: Gains of the selected heads over Table 2, in percentage points."
    return Shown(title, _cells(named, columns), 2, note)


def _show_layers(frame: pd.DataFrame, sources: str) -> Shown:
    pairs = zip(frame["layer"], frame["share"], strict=True)
    cells = pd.DataFrame([{"layer": "share", **{str(k): f"{share:.0f}%" for k, share in pairs}}])
    title = "Table 4: Each layer's share of the heads that addition chose, averaged over systems."
    return Shown(title, cells, 1, sources)
