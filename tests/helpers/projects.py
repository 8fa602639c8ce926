"""Runs the real workflow on a tiny made-up corpus."""

import os
import re
import subprocess
import sys
from copy import deepcopy
from itertools import permutations

import pandas as pd
import yaml
from snakemake.utils import update_config

from balustrade.pipeline.loading import load_configs
from balustrade.pipeline.variants import BASE
from helpers import warm
from helpers.examples import LANGUAGES, toy_sentences
from helpers.paths import ROOT

PAIRS = [f"{source}-{target}" for source, target in permutations(LANGUAGES, 2)]
CORPUS, TREEBANK = toy_sentences(620, seed=0)[:600], toy_sentences(620, seed=0)[590:]

JOB = r"log: results/[^/]+/(?:sweep/([^/]+/))?logs/(.*)\.log\n(?:    .*\n)*?    resources: (.*)"

TINY = {
    "name": "tiny",
    "corpus": {
        "source": "files",
        "files": [{"de": "text.de", "en": "text.en"}, {"en": "text.en", "fr": "text.fr"}],
        "shuffle": False,
        "development": 20,
        "evaluation": 5,
    },
    "subwords": {"size": 360},
    "model": {"encoder_layers": 2, "heads": 2, "width": 32, "feed_forward": 32},
    "training": {"epochs": 8, "batch_size": 400, "warmup_steps": 10, "learning_rate": 0.01},
    "analysis": {"methods": ["chart"], "protocols": ["standard"]},
    "references": {language: {"path": f"trees.{language}"} for language in LANGUAGES},
    "extraction": {"sentences": 25},
    "selection": {"sentences": 10},
    "fitting": {"protocols": ["standard"], "curve": [5]},
}


# Changes that make a run shorter.
TWO_LANGUAGES = {"languages": ["en", "de"]}
ONE_TREEBANK = TWO_LANGUAGES | {"references": {"en": None}}
# A target that spares the figures, the explorers and the pages.
TABLES = "results/tiny/tables/trees.tsv"
HARDENED = {"extraction": {"hardened": True}}


class Project:
    """A user's folder, with the tiny corpus and its treebanks."""

    def __init__(self, folder, changes=None):
        self.changes = changes or {}
        self.folder, self.results = folder, folder / "results/tiny"
        for side, language in enumerate(LANGUAGES):
            (folder / f"text.{language}").write_text("".join(f"{t[side]}\n" for t, _ in CORPUS))
            (folder / f"trees.{language}").write_text("".join(f"{t[side]}\n" for _, t in TREEBANK))

    def command(self, *options, changes=None, base=TINY, presets=(), root=ROOT):
        config = deepcopy(base)
        update_config(config, deepcopy(self.changes))
        update_config(config, changes or {})
        (self.folder / "tiny.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        program = [sys.executable, "-m", "snakemake", "--snakefile", root / "Snakefile", *options]
        cores = [] if "--profile" in options else ["--cores", "2"]
        return [*program, "--configfile", *presets, "tiny.yaml", *cores]

    def run(self, *options, environment=None, cold=False, **settings):
        """With `cold`, Snakemake and each job start a new Python, as they do for a user."""
        python, *arguments = self.command(*options, **settings)
        return subprocess.run(
            [python if cold else warm.python(), *arguments],
            cwd=self.folder,
            env=os.environ | (environment or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )

    def finish(self, *options, **settings):
        """A run that must succeed. Returns what it printed."""
        done = self.run(*options, **settings)
        assert done.returncode == 0, done.stdout[-6000:]
        return done.stdout

    def planned(self, *options, **settings):
        """The jobs of a dry run, by their logs' names, with their resources.

        A job in a variant's folder is named VARIANT/LOG.
        """
        output = self.finish(*options, "--dry-run", **settings)
        jobs = re.findall(JOB, output)
        assert jobs or "Nothing to be done" in output, output
        return {
            variant + name: dict(re.findall(r"(\w+)=([^,]*)", resources))
            for variant, name, resources in jobs
        }

    def jobs(self):
        """Those that have run."""
        return {path.stem for path in (self.results / "logs").iterdir()}

    def table(self, name):
        return pd.read_csv(self.results / f"tables/{name}.tsv", sep="\t")


def load_config(written):
    """The config that these settings give, once it has its defaults."""
    return load_configs(written, ROOT / "config/config.yaml")[BASE]
