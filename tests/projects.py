"""Runs the real workflow on a tiny made-up corpus."""

import os
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import pandas as pd
import yaml
from examples import LANGUAGES, toy_sentences
from snakemake.utils import update_config

ROOT = Path(__file__).parents[1]
CORPUS, TREEBANK = toy_sentences(620, seed=0)[:600], toy_sentences(620, seed=0)[590:]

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
    "references": {language: {"path": f"trees.{language}"} for language in LANGUAGES},
    "extraction": {"sentences": 25},
    "selection": {"sentences": 10},
}


class Project:
    """A user's folder, with the tiny corpus and its treebanks."""

    def __init__(self, folder):
        self.folder, self.results = folder, folder / "results/tiny"
        for side, language in enumerate(LANGUAGES):
            (folder / f"text.{language}").write_text("".join(f"{t[side]}\n" for t, _ in CORPUS))
            (folder / f"trees.{language}").write_text("".join(f"{t[side]}\n" for _, t in TREEBANK))

    def command(self, *options, changes=None):
        config = deepcopy(TINY)
        update_config(config, changes or {})
        (self.folder / "tiny.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        program = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile"]
        return [*program, *options, "--configfile", "tiny.yaml", "--cores", "2"]

    def run(self, *options, changes=None, **environment):
        return subprocess.run(
            self.command(*options, changes=changes),
            cwd=self.folder,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )

    def table(self, name):
        return pd.read_csv(self.results / f"tables/{name}.tsv", sep="\t")
