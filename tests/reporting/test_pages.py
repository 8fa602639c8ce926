"""The report's two pages, from made-up results with each verdict."""

import re
from dataclasses import replace
from functools import cache

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from balustrade.induction.protocols import STANDARD
from balustrade.pipeline.tables import TABLES, write_tables
from balustrade.reporting.answers import answer_figures
from balustrade.reporting.canvas import DPI, FONT_SIZE, write_figures
from balustrade.reporting.page import Contents, write_report
from balustrade.reporting.summary import Outcome
from balustrade.study.answers import findings
from helpers.pages import broken_links
from helpers.planted import planted
from helpers.studies import CONTEXT_FREE, MAIN, TWIN, measure_all, study_of

# What only these verdicts may say, on either page.
CLAIMS = {
    r"holds syntax beyond": ["beyond-words"],
    r"holds syntax": ["beyond-words", "present"],
    r"only a trace": ["trace"],
    r"be found without supervision|the best layer|gains most over": [
        "beyond-words",
        "present",
        "trace",
    ],
    r"No syntax was found": ["none"],
    r"no verdict on": ["unknown"],
}
# By how much the probe leads its context-free twin, and its untrained one.
LEADS = {
    "beyond-words": (0.2, 0.2),
    "present": (0, 0.2),
    "trace": (0, 0.01),
    "none": (0, -0.05),
    "unknown": (0.2, 0.2),
}


@pytest.fixture(scope="module")
def report_with(tmp_path_factory):
    """Gives the folder of a report. In each, the readings that see no trees beat their rivals."""
    strengths = {TWIN: 0, MAIN: 3, CONTEXT_FREE: 0}
    studies = [study_of(s, *planted(70, 0, own, s.name)) for s, own in strengths.items()]
    scores, rows = measure_all(studies, tmp_path_factory.mktemp("parsers"), [STANDARD])
    probe = next(r for r in rows.parsers if (r.system, r.kind, r.trees) == (MAIN, "probe", 30))

    def changed(row, verdict):
        if verdict == "unknown":
            return replace(row, sentences=10)
        if row.kind != "probe" or row.system == MAIN:
            return row
        lead = LEADS[verdict][row.system == TWIN]
        score = replace(row.score, value=probe.score.value - lead)
        return replace(row, score=score, resampled=[each - lead for each in probe.resampled])

    @cache
    def report(verdict):
        folder, fitted = tmp_path_factory.mktemp("run"), [changed(r, verdict) for r in rows.parsers]
        given = {"scores": scores, "fitted": fitted, "probes": rows.probes}
        tables = [name for name, table in TABLES.items() if {*table.inputs} <= {*given}]
        tables.remove("seeds")
        found = findings(scores, fitted, rows.probes)
        assert found[0].answer.verdict == verdict
        write_tables(folder / "tables", tables, given.get)
        write_figures(folder / "figures/overview", answer_figures(found))
        write_report(folder, Contents(Outcome(found), {"en": planted(1)[1][0]}))
        return folder / "report"

    return report


@pytest.mark.long
@pytest.mark.parametrize("verdict", LEADS)
def test_no_sentence_on_either_page_contradicts_the_headline(report_with, verdict):
    first, second = (
        BeautifulSoup((report_with(verdict) / name).read_text(), "html.parser").main
        for name in ("index.html", "details.html")
    )
    for table in *first("table"), *second("table"):
        table.decompose()
    text = f"{first.get_text(' ')} {second.get_text(' ')}"
    said = {claim for claim in CLAIMS if re.search(claim, text)}
    assert said == {claim for claim, verdicts in CLAIMS.items() if verdict in verdicts}
    assert "no win" not in text
    panels = [each for each in first("img") if re.search("layers|constructions", each["src"])]
    assert len(panels) == (0 if verdict in ("none", "unknown") else 2)
    assert "report --cuts" in first.get_text()
    assert len(first.get_text(" ").split()) <= 1500 and len(first("img")) <= 12


@pytest.mark.parametrize("size", [(1280, 720), (390, 844)])
def test_a_reader_sees_the_answer_at_once_and_can_read_each_figure(report_with, page, size):
    width, height = size
    folder = report_with("beyond-words")
    page.set_viewport_size({"width": width, "height": height})
    page.goto((folder / "index.html").as_uri())
    answer = page.locator("#answer").bounding_box()
    assert answer["y"] + answer["height"] < height
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert broken_links(page) == []
    for picture in page.locator("img").all():
        source = picture.get_attribute("src")
        with Image.open(folder / source) as image:
            scale = picture.bounding_box()["width"] / image.width
        assert scale * DPI * FONT_SIZE / 72 >= 9, source
        assert picture.locator("..").get_attribute("href") == source


@pytest.mark.parametrize("width", [1280, 390])
def test_back_returns_to_the_place_and_no_table_hides_a_name_or_a_digit(report_with, page, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto((report_with("beyond-words") / "details.html").as_uri())
    outside = "all => all.filter(cell => cell.getBoundingClientRect().right > innerWidth).length"
    assert page.eval_on_selector_all("td", outside) == 0
    assert (page.locator(".stacked").count() > 0) or width > 390
    for cell in page.locator(".stacked td:visible").all()[:12]:
        assert cell.evaluate("cell => getComputedStyle(cell, '::before').content") != "none"
    link = page.get_by_role("link", name="enlarge").last
    link.evaluate("link => link.scrollIntoView({block: 'center'})")
    place = page.evaluate("scrollY")
    assert place > 1000
    link.click()
    page.wait_for_url("**/*.png")
    page.go_back()
    page.wait_for_function("place => Math.abs(scrollY - place) < 5", arg=place)
