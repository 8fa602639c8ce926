"""Tables and figures go into a paper as they are."""

import json
import re
import shutil
import subprocess
import unicodedata

import pandas as pd
import pytest

from balustrade.reporting.tables import Table
from helpers.commands import command
from helpers.examples import lacking, subword_study

ODD = r"[a]_b & 50% #1 {x} $y$ <z> a|b c--d é"


def call(folder, *command):
    if not shutil.which(command[0]):
        lacking(f"needs {command[0]}")
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-3000:]
    return done.stdout


def typeset(folder, tables, figures=(), columns="onecolumn"):
    """Set them in an article, where all must fit. Returns its text."""
    lines = [
        # Every TeX has Computer Modern. That draws `_` as a line, which pdftotext would not see.
        rf"\documentclass[{columns}]{{article}}\renewcommand\_{{\texttt{{\char95}}}}",
        r"\usepackage{booktabs,graphicx}\begin{document}\setcounter{table}{20}",
        *(rf"See \ref{{tab:{path.stem}}}.\input{{{path.name}}}\clearpage" for path in tables),
        *(rf"\includegraphics[width=3cm]{{{n}.pdf}}\par" for n in range(len(figures))),
        r"\end{document}",
    ]
    for number, path in enumerate(figures):
        shutil.copy(path, folder / f"{number}.pdf")
        assert "Type 3" not in call(folder, "pdffonts", f"{number}.pdf")
    for path in tables:
        (folder / path.name).write_text(path.read_text())
    (folder / "paper.tex").write_text("\n".join(lines))
    for _ in "labels", "references":
        log = call(folder, "pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex")
    assert not re.findall(r"Overfull.*|Float too large.*|.*undefined.*|.*multiply.*", log)
    text = call(folder, "pdftotext", "-layout", "paper.pdf", "-")
    return " ".join(unicodedata.normalize("NFC", text).split())


@pytest.mark.parametrize("columns", ["onecolumn", "twocolumn"])
def test_a_wide_and_long_table_fits_the_page_and_its_text_stays_text(tmp_path, columns):
    cells = pd.DataFrame(
        {"system": ODD, "heads": "L12H12, " * (row % 20)}
        | {f"m{column}": f"*{row}.{column} [-1.5, 2.5]" for column in range(9)}
        for row in range(50)
    )
    note = f'"Quoted".\n\n{ODD} {"folder/" * 30}'
    Table(cells, "Table 2: Scores.", cells, 1, note, "The TSV has more.").write(tmp_path, "wide")
    Table(cells, "None.", pd.DataFrame(), 1, "").write(tmp_path, "empty")
    text = typeset(tmp_path, [tmp_path / "wide.tex", tmp_path / "empty.tex"], columns=columns)
    assert f"Table 21: Scores. “Quoted”. {ODD}" in text
    assert "Table 22: Table 21, continued." in text
    assert "Nothing was measured." in text
    assert "TSV" not in text
    shown = re.findall(r"\*(\d+\.\d) \[−1.5, 2.5\]", text)
    assert sorted(shown) == sorted(f"{row}.{column}" for row in range(50) for column in range(9))


@pytest.mark.parametrize("call_of", ["evaluate --versus", "fit --first 20", "select --first 20"])
def test_a_command_prints_its_scores_as_a_table(tmp_path, call_of):
    dump, trees = subword_study(tmp_path, seed=0, heads=3, sentences=50, words=(5, 9))
    given = [*call_of.split(), dump, "--reference", trees, "--protocol", "standard"]
    result = json.loads(command(*given, "--json").stdout)
    scores = result.get("heldout", result)
    (tmp_path / "scores.tex").write_text(command(*given, "--latex").stdout)
    text = typeset(tmp_path, [tmp_path / "scores.tex"])
    assert f"{100 * scores['f1']:.1f} [" in re.search("F1 .*? ceiling", text)[0]


def test_a_runs_tables_and_figures_compile(finished, tmp_path):
    tables = sorted(finished.results.glob("tables/*.tex"))
    figures = sorted(finished.results.glob("figures/**/*.pdf"))
    assert figures
    text = typeset(tmp_path, tables, figures)
    assert "untrained translator" in text
    for path in tables:
        source = path.read_text()
        assert not re.search(r"Table \d", source), path.name
        if path.stem not in ("bleu", "classes") and "tabular" in source:  # it has scores of trees
            assert "protocol" in source.partition(r"\caption")[2], path.name
