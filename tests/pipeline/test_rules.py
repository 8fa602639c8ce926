"""The rules as Snakemake loads them."""

import pickle
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest
from snakemake.api import ConfigSettings, ResourceSettings, SnakemakeApi

from balustrade.pipeline.plan import Plan, Site, Wildcards
from balustrade.pipeline.report import model_entries
from helpers.agreement import agreement_trees
from helpers.paths import ROOT
from helpers.projects import Project, load_config


@contextmanager
def loaded(folder, config, snakefile="Snakefile"):
    with SnakemakeApi() as api:
        settings = ResourceSettings(cores=1), ConfigSettings(config={"name": "planned", **config})
        yield api.workflow(*settings, snakefile=ROOT / snakefile, workdir=folder)._workflow


@pytest.mark.parametrize("snakefile", ["Snakefile", "workflow/Snakefile"])
def test_either_snakefile_makes_all_by_default_and_each_rule_is_explained(tmp_path, snakefile):
    with loaded(tmp_path, {}, snakefile) as workflow:
        assert workflow.default_target == "all"
        assert [rule.name for rule in workflow.rules if not rule.docstring] == []


def test_a_later_step_changes_no_job_that_the_earlier_ones_need(tmp_path):
    def jobs(*revisions):
        (entry,) = model_entries("us/lm", revisions, series=True)
        entries = [entry | {"tokeniser": "us/words"}]
        config = {"languages": ["en"], "translators": False, "pretrained": entries}
        with loaded(tmp_path, config) as workflow:

            def job(rule, **wildcards):
                stamp = workflow.get_rule(rule).params.stamp
                return stamp(Wildcards(variant="", language="en", **wildcards)).job

            return [
                job("choose_references"),
                *(job(rule, system="lm.rand.init") for rule in ("dump_pretrained", "fit_parsers")),
                *(job("measure_step", system="lm", step=step) for step in ("s1", "s2")),
            ]

    earlier = jobs("s1", "s2")
    assert earlier == jobs("s1", "s2", "s3")
    assert earlier[-1].inputs["downloads"] == [
        "results/planned/downloads/pretrained.lm.s2.json",
        "results/planned/downloads/tokeniser.lm.json",
    ]


def test_no_job_is_sent_a_path_since_its_python_may_be_another(tmp_path, write):
    pair = '{"sentence_good": "a b", "sentence_bad": "b a"}'
    files = {"trees": agreement_trees(2), "archive": "", "parser": "", "pairs.jsonl": pair}
    trees, archive, parser, pairs = (str(write(*each)) for each in files.items())
    config = {
        "languages": ["en", "de"],
        "corpus": {"source": "europarl", "archive": archive},
        "references": {"en": {"path": trees}, "de": {"source": "stanza", "parser": "dependency"}},
        "pretrained": [{"model": str(write("lm/config.json", "{}").parent)}],
        "masking": {"systems": [{"name": "lm", "parser": parser}], "pairs": {"en": pairs}},
    }
    wildcards = Wildcards(variant="", language="en", system="lm", mask="zero", shard="1")
    with loaded(tmp_path, config) as workflow:
        for name in "get_europarl", "read_treebank", "mask_pretrained_heads", "cut_arcs":
            job = workflow.get_rule(name).params.stamp(wildcards).job
            assert job.users_files and b"pathlib" not in pickle.dumps(job), name


@pytest.mark.long
def test_it_is_deployed_from_a_url_as_the_catalog_does_it(tmp_path, server, write):
    for name in "workflow", "config", "envs":
        (server.folder / name).symlink_to(ROOT / name)
    module = (
        f"module syntax:\n    snakefile: '{server.url}/workflow/Snakefile'\n    config: config\n"
    )
    write("Snakefile", f"{module}use rule * from syntax\n")
    project, split = Project(tmp_path), "results/tiny/corpus/split.json"
    project.finish(split, root=tmp_path)
    assert project.planned(split, root=tmp_path) == {}
    assert "split" in project.planned(split, root=tmp_path, changes={"seed": 2})


def test_a_rule_that_names_a_wrong_key_fails_as_it_is_read():
    with pytest.raises(KeyError, match="max_lenght"):
        Plan({"base": load_config({})}, Site()).settings("extraction.max_lenght")


def test_snakemakes_linter_objects_only_to_functions_beside_their_rules(tmp_path):
    options = "--snakefile", ROOT / "Snakefile", "--config", "name=linted", "--lint"
    command = [sys.executable, "-m", "snakemake", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    titles = re.findall(r"(?m)^    \* (.*):$", done.stdout + done.stderr)
    assert {*titles} == {"Mixed rules and functions in same snakefile."}
