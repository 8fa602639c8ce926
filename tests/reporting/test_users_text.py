"""Users' words in a spreadsheet, and in scripts that the usual font lacks."""

import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from balustrade.reporting import canvas
from balustrade.reporting.canvas import write_figures
from balustrade.reporting.tables import Table


def test_no_name_becomes_a_formula_and_numbers_stay_numbers(tmp_path):
    labels = ["=1+1", "+NP", "-LRB-", "@S", "a=-b", None]
    counts = pd.array([-1, 2, 3, 4, 5, None], "Int64")
    frame = pd.DataFrame({"label": labels, "=name": -0.5, "count": counts})
    Table(frame, "Title", pd.DataFrame(), 1, "").write(tmp_path, "table")
    assert (tmp_path / "table.tsv").read_text().splitlines() == [
        "label\t'=name\tcount",
        "'=1+1\t-0.5000\t-1",
        "'+NP\t-0.5000\t2",
        "'-LRB-\t-0.5000\t3",
        "'@S\t-0.5000\t4",
        "a=-b\t-0.5000\t5",
        "\t-0.5000\t",
    ]


@pytest.fixture
def draw(tmp_path, monkeypatch):
    """Draws a figure for each word, on a machine that has only matplotlib's own fonts."""
    own = [font for font in fontManager.ttflist if "mpl-data" in font.fname]
    monkeypatch.setattr(fontManager, "ttflist", own)
    canvas._search.cache_clear()

    def figure(word):
        drawn = Figure((1, 1))
        drawn.subplots().set_xticks([0], [word])
        return drawn

    def run(*words):
        figures = [(str(number), figure(word), "") for number, word in enumerate(words)]
        write_figures(tmp_path / "figures", figures)
        return [each.axes[0].get_xticklabels()[0].get_fontfamily() for _, each, _ in figures]

    yield run
    canvas._search.cache_clear()


def test_the_scripts_that_no_font_has_get_one_warning(draw, caplog):
    draw("ไก่", "东京 König")
    (warning,) = caplog.messages
    assert warning.startswith("no installed font has Thai (กไ่), Han (东京), so")


def test_any_installed_font_serves_without_a_warning(draw, caplog):
    # Of matplotlib's fonts, only the STIX ones have this letter.
    ((usual, other),) = draw("Ёж\u200c \N{CIRCLED LATIN SMALL LETTER A}")
    assert (usual, other[:4], caplog.messages) == ("DejaVu Sans", "STIX", [])
