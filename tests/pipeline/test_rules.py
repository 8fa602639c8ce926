"""The rules as Snakemake loads them."""

import re
import subprocess
import sys
from contextlib import contextmanager

import pytest
from snakemake.api import ConfigSettings, ResourceSettings, SnakemakeApi

from balustrade.pipeline.plan import Plan, Site, Wildcards
from balustrade.pipeline.report import model_entries
from helpers.paths import ROOT
from helpers.projects import load_config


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


def test_a_rule_that_names_a_wrong_key_fails_as_it_is_read():
    with pytest.raises(KeyError, match="max_lenght"):
        Plan({"base": load_config({})}, Site()).settings("extraction.max_lenght")


def test_snakemakes_linter_objects_only_to_functions_beside_their_rules(tmp_path):
    options = "--snakefile", ROOT / "Snakefile", "--config", "name=linted", "--lint"
    command = [sys.executable, "-m", "snakemake", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    titles = re.findall(r"(?m)^    \* (.*):$", done.stdout + done.stderr)
    assert {*titles} == {"Mixed rules and functions in same snakefile."}
