"""The package in a new environment, used from a folder outside the checkout."""

import os
import subprocess
import sys

import pytest
import yaml
from snakemake.utils import update_config

from helpers.examples import lacking
from helpers.paths import ROOT
from helpers.projects import ONE_TREEBANK, TINY, Project

pytestmark = pytest.mark.long


def call(*program, **options):
    # Most of an installation's time would go into compiling modules that are never imported.
    environment = os.environ | {"PYTHONPATH": "", "PIP_NO_COMPILE": "0"}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(program, env=environment, check=False, **streams, **options)
    if done.returncode and "Could not find a version" in done.stdout:
        lacking("needs a download from the package index")
    assert done.returncode == 0, done.stdout[-5000:]
    return done.stdout


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    call(sys.executable, "-m", "venv", folder)
    return folder / "bin"


def test_a_tiny_experiment_runs_to_its_report(programs, tmp_path):
    call(programs / "pip", "install", "--constraint", ROOT / "constraints.txt", ROOT)
    folder = tmp_path / "my study"
    folder.mkdir()
    project = Project(folder)
    found = "import balustrade, importlib.resources as r; print(r.files(balustrade) / 'py.typed')"
    typed = call(programs / "python", "-c", found, cwd=folder).strip()
    assert typed.startswith(str(programs.parent)) and os.path.isfile(typed)  # noqa: PTH113

    call(programs / "balustrade", "init", cwd=folder)
    config = yaml.safe_load((folder / "config.yaml").read_text())
    for each in TINY, ONE_TREEBANK:
        update_config(config, each)
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    assert "paper's lead" in call(programs / "balustrade", "run", cwd=folder)
    assert "de-en" in set(project.table("trees")["system"])
    assert "explorers/de/de-en.html" in (project.results / "report/index.html").read_text()
    assert "Nothing to be done" in call(programs / "balustrade", "run", cwd=folder)
