"""Results follow from the content of inputs and settings, and say what made them."""

import hashlib
import json
import os
import re
import shutil
import tomllib

import pytest
import yaml

from balustrade import BalustradeError
from balustrade.pipeline.provenance import read_record
from helpers.paths import ROOT
from helpers.projects import HARDENED

pytestmark = pytest.mark.long

MODEL, REFERENCES = "results/tiny/models/en-de", "results/tiny/references/de.jsonl"


def contents(folder):
    files = filter(lambda path: path.is_file(), folder.rglob("[!.]*"))
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def provenance(project, name):
    return yaml.safe_load((project.results / "provenance" / name).read_text())


def ran(output):
    return set(re.findall(r"log: results/tiny/logs/(.*)\.log", output))


def swap_for_an_older_file(path):
    """Exchange two lines, which keeps the size, and set the date back."""
    first, second, *rest = path.read_text().splitlines(keepends=True)
    assert first != second
    path.write_text("".join([second, first, *rest]))
    os.utime(path, (1e9, 1e9))


def test_inputs_with_new_dates_run_nothing(copied):
    assert (copied.folder / "text.en").stat().st_mtime > (copied.folder / MODEL).stat().st_mtime
    before = contents(copied.results)
    assert "Nothing to be done" in copied.finish(changes={"device": "cpu"})
    assert contents(copied.results) == before


def test_an_older_corpus_and_a_changed_config_are_noticed_without_snakemakes_folder(copied):
    planned = copied.planned(changes={"selection": {"sentences": 5}})
    assert "select_heads.de.de-en.add" in planned and "dump.de.de-en" not in planned
    swap_for_an_older_file(copied.folder / "text.de")
    assert {"intersect", "train.en-de", "report"} < set(copied.planned())


def test_the_conda_environment_has_every_library_that_a_job_needs():
    def names(requirements):
        return {re.match(r"[\w.-]+", each)[0].removesuffix("-base") for each in requirements}

    *from_conda, from_pip = yaml.safe_load((ROOT / "envs/balustrade.yaml").read_text())[
        "dependencies"
    ]
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    only_for_planning = {"snakemake", "snakemake-executor-plugin-slurm", "typer"}
    assert names(needed) - names([*from_conda, *from_pip["pip"]]) == only_for_planning


def test_provenance_describes_the_last_whole_run_until_the_next_has_ended(copied):
    before = provenance(copied, "inputs.json")
    trees = copied.folder / "trees.de"
    swap_for_an_older_file(trees)
    changes = {"extraction": {"sentences": 20}}
    assert "provenance/MIXED.txt" in copied.finish(REFERENCES, changes=changes)
    assert provenance(copied, "inputs.json") == before
    assert provenance(copied, "config.yaml")["extraction"]["sentences"] == 25
    record = provenance(copied, "jobs/read_treebank.de.json")
    assert record["inputs"] == {"trees.de": hashlib.sha256(trees.read_bytes()).hexdigest()}
    assert provenance(copied, f"configs/{record['config']}.yaml")["extraction"]["sentences"] == 20


def test_a_deleted_table_or_figure_is_made_again_and_nothing_else_is(copied):
    lost = ["tables/bleu.tex", "figures/overview/training.png"]
    before = contents(copied.results)
    for name in [*lost, "attention/de/rand.init.h5"]:
        (copied.results / name).unlink()
    assert ran(copied.finish()) == {"tables", "overview_figures", "report", "provenance"}
    after = contents(copied.results)
    assert all(after[name] == before[name] for name in lost)
    assert not (copied.results / "provenance/MIXED.txt").exists()


def test_what_leaves_the_config_leaves_every_table_and_page(copied):
    copied.finish(changes=HARDENED | {"references": {"de": {"name": "new"}}})
    shown = [*copied.results.glob("tables/*"), *(copied.results / "report").rglob("*")]
    assert not [path for path in shown if path.name.startswith(("parsers.", "de-en."))]
    assert not (copied.results / "figures/de/de-en").exists()
    assert provenance(copied, "config.yaml")["references"]["de"]["name"] == "new"


def test_a_model_that_is_trained_again_is_kept_and_comes_back_without_training(copied):
    before = contents(copied.folder / MODEL)
    assert " steps on " in copied.finish(MODEL, changes={"training": {"epochs": 1}})
    assert contents(copied.folder / MODEL) != before
    shutil.rmtree(copied.results / "checkpoints")
    assert " steps on " not in copied.finish(MODEL)
    assert contents(copied.folder / MODEL) == before
    assert provenance(copied, "jobs/train.en-de.json")["touched"]
    assert len([*copied.results.glob("earlier/en-de.*/en-de/model.pt")]) == 2


def test_a_deleted_model_comes_back_from_its_checkpoint(copied):
    shutil.rmtree(copied.folder / MODEL)
    shutil.rmtree(copied.results / "earlier")
    output = copied.finish(MODEL)
    steps = re.search(r"(\d+) steps on", output)[1]
    assert f"resuming from the checkpoint at step {steps}" in output


def test_a_damaged_record_vouches_for_nothing_and_a_later_one_is_refused(copied):
    file = copied.results / "provenance/jobs/summary.json"
    record = json.loads(file.read_text())
    assert read_record(file).rule == "summary"
    file.write_text(file.read_text()[:50])
    assert read_record(file) is None
    file.write_text(json.dumps(record | {"version": 2}))
    with pytest.raises(BalustradeError, match="is from a later balustrade"):
        read_record(file)
