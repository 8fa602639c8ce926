"""Which jobs Snakemake plans after each kind of change."""

import pytest

pytestmark = pytest.mark.long

GATHERING = {"tables", "summary", "report", "provenance"}
# These read a dump. The first four choose heads, or show the choice.
SELECTING = {"select_heads", "score_heldout", "figures", "explore"}
READING = SELECTING | {"extract", "score", "describe_heads", "fit_parsers", "overview_figures"}


def rules(jobs):
    return {job.partition(".")[0] for job in jobs}


def edit(checkout, name, old="", new="EDITED = True\n"):
    path = checkout["root"] / "src/balustrade" / name
    text = path.read_text()
    path.write_text(text.replace(old, new) if old else text + new)


def test_comments_threads_memory_and_devices_rerun_nothing(finished, checkout):
    for path in [*checkout["root"].rglob("*.py"), *checkout["root"].rglob("*.smk")]:
        text = path.read_text().replace('"""The ', '"""Reworded: the ')
        path.write_text(f"# A new comment.\n{text}")
    options = "--set-threads", "train=2", "--set-resources", "train:mem_mb=9000"
    changes = {"device": "cpu", "checkpoint_minutes": 1, "downloads": {"cache": "elsewhere"}}
    assert finished.planned(*options, changes=changes, **checkout) == {}


def test_selection_sentences_rerun_selection_and_what_shows_it(finished):
    planned = finished.planned(changes={"selection": {"sentences": 5}})
    assert rules(planned) == SELECTING | GATHERING


@pytest.mark.parametrize(
    ("entry", "reading"),
    [
        ({"path": "trees.fr"}, "read_treebank"),
        ({"source": "command", "command": "cat", "path": None}, "parse_command"),
    ],
)
def test_other_references_rerun_no_training(finished, entry, reading):
    planned = finished.planned(changes={"references": {"de": entry}})
    assert rules(planned) == {reading, "choose_references", "dump"} | READING | GATHERING


def test_the_extractors_code_reruns_no_dump(finished, checkout):
    for name in "induction/chart_kernels.py", "induction/equations.py", "induction/methods.py":
        edit(checkout, name)
    assert rules(finished.planned(**checkout)) - {"bleu"} == READING | GATHERING


def test_the_models_definition_reruns_what_runs_the_model_but_no_training(finished, checkout):
    edit(checkout, "nmt/model.py")
    planned = rules(finished.planned(**checkout))
    assert {"initialise", "translate", "dump"} < planned and "train" not in planned


def test_another_training_version_trains_again(finished, checkout):
    edit(checkout, "nmt/settings.py", "TRAINING_VERSION = ", "TRAINING_VERSION = 1 + ")
    assert {"train.en-de", "train.de-en"} < {*finished.planned(**checkout)}


def test_the_explorers_script_reruns_the_explorers(finished, checkout):
    edit(checkout, "reporting/explorer/page.js", new="const edited = true;\n")
    assert rules(finished.planned(**checkout)) == {"explore", "report", "provenance"}


def test_planning_loads_no_heavy_library(finished):
    output = finished.finish(
        "--dry-run", "--forceall", cold=True, environment={"PYTHONPROFILEIMPORTTIME": "1"}
    )
    loaded = {line.rpartition("|")[2].strip() for line in output.splitlines()}
    assert "balustrade" in loaded
    assert not loaded & {"torch", "numba", "transformers", "matplotlib"}


def test_one_pairs_settings_rerun_that_pair_and_the_tables(finished):
    planned = finished.planned(changes={"training": {"pairs": {"de-en": {"epochs": 1}}}})
    own = {job for job in finished.jobs() if "de-en" in job}
    assert set(planned) == own | GATHERING | {"overview_figures"}


def test_the_vocabulary_reruns_bpe_onward_also_beside_new_references(finished):
    changes = {"references": {"de": {"path": "trees.fr"}}, "subwords": {"size": 350}}
    earlier = ("intersect", "split", "tokenise", "treebank_sentences")
    later = {job for job in finished.jobs() if not job.startswith(earlier)}
    assert set(finished.planned(changes=changes)) == later


def test_an_edited_treebank_retrains_nothing_and_scores_nothing_that_was_trained_on(copied):
    trained_on = (copied.results / "corpus/train.de.txt").read_text().splitlines()[0]
    trees = copied.folder / "trees.de"
    trees.write_text(f"(S {trained_on})\n{trees.read_text()}")
    assert "and 1 that were trained on" in copied.finish("results/tiny/references/de.jsonl")
    assert not rules(copied.planned()) & {"split", "train"}
    copied.finish("results/tiny/corpus/split.json", "--forcerun", "split")
    assert trained_on not in (copied.results / "corpus/train.de.txt").read_text().splitlines()
