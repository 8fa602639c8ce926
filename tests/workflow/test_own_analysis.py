"""A method and a protocol from outside the package, named in the config."""

import json
import shutil

import pytest

from balustrade import evaluate, select
from balustrade.reporting.overview import overview_figures
from balustrade.study.records import read_records
from balustrade.study.rows import ScoreRow
from helpers import own_analysis
from helpers.projects import TWO_LANGUAGES, Project

pytestmark = pytest.mark.long

METHOD, PROTOCOL = "mine:ends", "mine:NOUN_PHRASES"
CHANGES = {"references": {"en": None}, "analysis": {"methods": [METHOD], "protocols": [PROTOCOL]}}
OPTIONS = {"method": own_analysis.ends, "protocol": own_analysis.NOUN_PHRASES}


@pytest.fixture(scope="module")
def project(finished, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("own"), TWO_LANGUAGES | CHANGES)
    shutil.copytree(finished.folder, project.folder, dirs_exist_ok=True)
    shutil.copy(own_analysis.__file__, project.folder / "parts.py")
    (project.folder / "mine.py").write_text("from parts import NOUN_PHRASES, ends\n")
    project.finish()
    return project


def test_they_are_in_the_tables_with_selection_and_controls(project):
    files = project.results / "attention/de/de-en.h5", project.results / "references/de.jsonl"

    def rows(name):
        return project.table(name).query(
            f"system == 'de-en' and method == '{METHOD}' and protocol == '{PROTOCOL}'"
        )

    controls = rows("controls").set_index("attention")["f1"]
    for attention, control in ("trained", None), ("mirrored", "mirrored"), ("random", "random"):
        expected = evaluate(*files, **OPTIONS, control=control).f1
        assert controls[attention] == pytest.approx(100 * expected, abs=1e-3)
    assert rows("heldout")["heads"].item() == ",".join(select(*files, **OPTIONS, first=10).heads)
    notes = (project.results / "tables/scores.md").read_text()
    assert METHOD in notes and "Only noun phrases count." in " ".join(notes.split())


def test_they_are_in_the_figures(project, monkeypatch):
    monkeypatch.syspath_prepend(project.folder)
    folder = project.results / "figures/overview"
    assert (
        PROTOCOL in json.loads((folder / "captions.json").read_text())["scores.mine.NOUN_PHRASES"]
    )
    rows = read_records(ScoreRow, *sorted(project.results.glob("scores/de/*")))
    figures = {name: figure for name, figure, _ in overview_figures(rows, [], {}, [])}
    (legend,) = figures["scores.mine.NOUN_PHRASES"].legends
    assert METHOD in [text.get_text() for text in legend.get_texts()]


def test_an_edit_to_their_code_reruns_the_scores_and_a_comment_does_not(project):
    path = project.folder / "parts.py"
    text = path.read_text()
    try:
        path.write_text(f"# A comment.\n{text}")
        assert project.planned() == {}
        path.write_text(text.replace("attention + attention", "attention * attention"))
        rules = {job.partition(".")[0] for job in project.planned()}
        assert rules == {
            "score",
            "score_heldout",
            "tables",
            "provenance",
            "summary",
            "figures",
            "explore",
            "overview_figures",
            "report",
        }
    finally:
        path.write_text(text)
