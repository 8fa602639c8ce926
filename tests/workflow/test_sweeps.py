"""Variants of a config in one run: which jobs they share, and the table that compares them."""

import shutil

import pytest

from balustrade import evaluate
from helpers.projects import ONE_TREEBANK, Project

SWEEP = {
    "small": {"subwords": {"size": 330, "target_size": 300}},
    "in domain": {
        "references": {"de": {"source": "command", "command": "sed 's/.*/(S &)/'", "path": None}}
    },
}
GATHERING = {"tables", "overview_figures", "report", "provenance"}


def jobs_of(variant, planned):
    return {job.partition("/")[2] for job in planned if job.startswith(f"{variant}/")}


@pytest.mark.long
def test_a_variant_runs_only_the_stages_that_it_changes(finished):
    sweep = {
        "same": {"checkpoint_minutes": 1},
        "selection": {"selection": {"sentences": 5}},
        "pair": {"training": {"pairs": {"de-en": {"epochs": 1}}}},
        "vocabulary": {"subwords": {"size": 350}},
        "both": {"subwords": {"size": 350}, "selection": {"sentences": 5}},
        "french": {"languages": ["de", "en", "fr"], "snapshots": [50]},
    }
    planned = finished.planned(changes={"sweep": sweep})
    systems = ["de.rand.init", "de.de-en"]
    heldout = {f"score_heldout.{system}" for system in systems}
    assert {job for job in planned if "/" not in job} == GATHERING
    assert jobs_of("same", planned) == set()
    assert jobs_of("selection", planned) == jobs_of("both", planned) == heldout
    assert jobs_of("pair", planned) == {
        *(f"{rule}.de-en" for rule in ("train", "translate", "bleu")),
        *(f"{rule}.de.de-en.context-free" for rule in ("dump", "score")),
        *(f"{rule}.de.de-en" for rule in ("dump", "score", "score_heldout")),
    }
    vocabulary = jobs_of("vocabulary", planned)
    assert {"learn_subwords", "train.de-en", "initialise"} < vocabulary
    assert not [job for job in vocabulary if job.startswith(("split", "tokenise", "read_"))]
    assert {"intersect", "split", "train.fr-en", "read_treebank.fr"} < jobs_of("french", planned)
    assert "read_treebank.de" not in jobs_of("french", planned)


@pytest.fixture(scope="module")
def swept(finished, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("swept"), dict(ONE_TREEBANK))
    shutil.copytree(finished.folder, project.folder, dirs_exist_ok=True)
    project.changes["sweep"] = SWEEP
    project.output = project.finish()
    return project


@pytest.mark.long
@pytest.mark.parametrize(
    ("variant", "folder"),
    [("base", ""), ("small", "sweep/small"), ("in domain", "sweep/in domain")],
)
def test_the_table_has_each_variants_own_scores(swept, variant, folder):
    folder = swept.results / folder
    scores = evaluate(folder / "attention/de/de-en.h5", folder / "references/de.jsonl")
    table = swept.table("sweep").query("system == 'de-en' and protocol == 'paper' and not selected")
    row = table.set_index(["variant", "method"]).loc[variant, "balusters"]
    assert row[["f1", "split_words"]].tolist() == pytest.approx(
        [100 * scores.f1, 100 * scores.split_words], abs=1e-3
    )
    assert row["in_corpus"] == (100 if variant == "in domain" else 40)
    assert row["bleu"] > 20


@pytest.mark.long
def test_the_report_compares_them_and_only_what_was_scored_and_new_was_trained(swept):
    page = (swept.results / "report/details.html").read_text()
    assert "tables/sweep.tsv" in page and "overview/sweep.png" in page
    trained = {path.relative_to(swept.results) for path in swept.results.glob("sweep/*/curves/*")}
    assert {*map(str, trained)} == {"sweep/small/curves/de-en.tsv"}
    assert swept.planned(cold=True) == {}
