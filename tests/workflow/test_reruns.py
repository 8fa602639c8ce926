"""Which jobs Snakemake plans after each kind of change."""

import shutil

import pytest

from helpers.paths import ROOT
from helpers.projects import TWO_LANGUAGES, Project

pytestmark = pytest.mark.long

LANGUAGES, PAIRS = ["en", "de"], ["en-de", "de-en"]
SELECTION_TABLES = {"table.selection", "table.layers", "table.heldout", "summary", "report"}
SELECTION_TABLES |= {"table.chosen_heads", "table.layer_scores"}
ALL_HEADS_TABLES = "trees scores controls branching labels lengths heads classes"
ALL_HEADS_TABLES += " answers parsers weights relations arc_heads"
TREE_TABLES = {f"table.{name}" for name in ALL_HEADS_TABLES.split()}
TREE_TABLES |= SELECTION_TABLES | {"overview_figures"}
# These choose heads, or show the choice.
SELECTING = ("select_heads.", "score_heldout.", "figures.", "explore.")


def tree_jobs(language, systems=None):
    """All that reads a language's dumps."""
    trained = {pair for pair in PAIRS if pair.startswith(language)}
    jobs = set()
    for system in systems or ["rand.init", *trained]:
        name = f"{language}.{system}"
        jobs |= {
            f"{rule}.{name}"
            for rule in ("extract", "score", "score_heldout", "describe_heads", "fit_parsers")
        }
        if system in trained:
            jobs |= {
                f"select_heads.{name}.add",
                f"select_heads.{name}.remove",
                f"figures.{name}",
                f"explore.{name}",
            }
    return jobs


ALL_TREE_JOBS = set().union(*map(tree_jobs, LANGUAGES))


@pytest.fixture
def checkout(tmp_path):
    """A copy of the code with fresh dates, and the settings that run it."""
    for name in ("src", "workflow", "config", "profiles", "envs"):
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, tmp_path / name, ignore=ignore, copy_function=shutil.copy)
    shutil.copy(ROOT / "Snakefile", tmp_path)
    return {"root": tmp_path, "environment": {"PYTHONPATH": str(tmp_path / "src")}}


def test_comments_rerun_nothing(finished, checkout):
    for path in [*checkout["root"].rglob("*.py"), *checkout["root"].rglob("*.smk")]:
        text = path.read_text().replace('"""The ', '"""Reworded: the ')
        path.write_text(f"# A new comment.\n{text}")
    assert finished.planned(**checkout) == {}


def test_threads_memory_and_devices_rerun_nothing(finished):
    options = "--set-threads", "train=2", "--set-resources", "train:mem_mb=9000"
    changes = {"device": "cpu", "checkpoint_minutes": 1, "downloads": {"cache": "elsewhere"}}
    assert finished.planned(*options, changes=changes) == {}


def test_selection_sentences_rerun_selection_and_its_tables(finished):
    planned = finished.planned(changes={"selection": {"sentences": 5}})
    selections = {job for job in ALL_TREE_JOBS if job.startswith(SELECTING)}
    assert set(planned) == selections | SELECTION_TABLES


@pytest.mark.parametrize(
    ("entry", "reading"),
    [
        ({"path": "trees.fr"}, {"read_treebank.de"}),
        ({"source": "command", "command": "cat", "path": None}, {"parse_command.de"}),
    ],
)
def test_one_languages_references_rerun_no_training(finished, entry, reading):
    planned = finished.planned(changes={"references": {"de": entry}})
    dumps = {f"dump.de.{system}" for system in ("rand.init", "de-en")}
    choosing = {"choose_references.de"}
    assert set(planned) == reading | choosing | dumps | tree_jobs("de") | TREE_TABLES


def test_new_references_hide_no_other_change(finished):
    changes = {"references": {"de": {"path": "trees.fr"}}, "subwords": {"size": 350}}
    assert {"learn_subwords", "train.en-de"} < {*finished.planned(changes=changes)}


def test_the_extractors_code_reruns_extraction_onward(finished, checkout):
    path = checkout["root"] / "src/balustrade/induction/kernels/chart.py"
    path.write_text(path.read_text().replace("0.25", "0.5"))
    assert set(finished.planned(**checkout)) == ALL_TREE_JOBS | TREE_TABLES


def test_an_edit_to_the_code_trains_no_step_again(finished, checkout):
    for name in "text", "files", "nmt/model", "nmt/loop":
        path = checkout["root"] / f"src/balustrade/{name}.py"
        path.write_text(f"{path.read_text()}\nEDITED = True\n")
    shutil.copytree(finished.folder, checkout["root"], dirs_exist_ok=True)
    project, model = Project(checkout["root"], TWO_LANGUAGES), "results/tiny/models/en-de"
    log = project.finish(model, **checkout)
    assert "logs/encode.en.log" in log
    assert "Skipping train.en-de: its inputs came out the same" in log
    weights = [(each.folder / model / "model.pt").read_bytes() for each in (project, finished)]
    assert weights[0] == weights[1]


def test_another_training_version_trains_again(finished, checkout):
    path = checkout["root"] / "src/balustrade/nmt/keys.py"
    path.write_text(path.read_text().replace("TRAINING_VERSION = ", "TRAINING_VERSION = 1 + "))
    assert {"train.en-de", "train.de-en"} < {*finished.planned(**checkout)}


def test_the_explorers_script_reruns_the_explorers(finished, checkout):
    path = checkout["root"] / "src/balustrade/reporting/explorer/page.js"
    path.write_text(f"{path.read_text()}\nconst edited = true;\n")
    explorers = {job for job in ALL_TREE_JOBS if job.startswith("explore.")}
    assert set(finished.planned(**checkout)) == explorers | {"report"}


def test_planning_loads_no_heavy_library(finished):
    output = finished.finish(
        "--dry-run", "--forceall", environment={"PYTHONPROFILEIMPORTTIME": "1"}
    )
    loaded = {line.rpartition("|")[2].strip() for line in output.splitlines()}
    assert "balustrade.config.keys" in loaded
    assert not loaded & {"torch", "numba", "transformers", "matplotlib"}


def test_one_pairs_settings_rerun_that_pair_and_the_tables(finished):
    planned = finished.planned(changes={"training": {"pairs": {"de-en": {"epochs": 1}}}})
    pair = {"train.de-en", "translate.de-en", "bleu.de-en", "dump.de.de-en"}
    assert set(planned) == pair | tree_jobs("de", ["de-en"]) | TREE_TABLES | {"table.bleu"}


def test_the_vocabulary_reruns_bpe_onward(finished):
    everything = {path.stem for path in (finished.results / "logs").iterdir()}
    earlier = ("intersect", "split", "tokenise", "read_treebank", "treebank_sentences")
    planned = finished.planned(changes={"subwords": {"size": 350}})
    assert set(planned) == {job for job in everything if not job.startswith(earlier)}


def test_an_edited_treebank_retrains_nothing_and_scores_nothing_that_was_trained_on(
    finished, tmp_path
):
    project = Project(tmp_path, TWO_LANGUAGES)
    shutil.copytree(finished.folder, tmp_path, dirs_exist_ok=True)
    trained_on = (project.results / "corpus/train.de.txt").read_text().splitlines()[0]
    trees = tmp_path / "trees.de"
    trees.write_text(f"(S {trained_on})\n{trees.read_text()}")
    output = project.finish("results/tiny/references/de.jsonl")
    assert "and 1 that were trained on" in output
    assert not [job for job in project.planned() if job.startswith(("split", "train"))]
    project.finish("results/tiny/corpus/split.json", "--forcerun", "split")
    assert trained_on not in (project.results / "corpus/train.de.txt").read_text().splitlines()
