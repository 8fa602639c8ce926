"""The package in a new environment, used from a folder outside the checkout.

This is the whole run in which every job starts a new Python, as it does for a user.
"""

import os
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest
import torch
import yaml
from packaging.requirements import Requirement
from snakemake.utils import update_config

from helpers.examples import lacking
from helpers.paths import ROOT
from helpers.projects import ONE_TREEBANK, TINY, Project

pytestmark = pytest.mark.long


def call(*program, **options):
    environment = os.environ | {"PYTHONPATH": ""}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(program, env=environment, check=False, **streams, **options)
    if done.returncode and "Could not find a version" in done.stdout:
        lacking("needs a download from the package index")
    assert done.returncode == 0, done.stdout[-5000:]
    return done.stdout


def needed_for(requirements, extras, found):
    """Add to `found` the required distributions, and all that those require in turn."""
    for each in map(Requirement, requirements):
        wanted = not each.marker or any(each.marker.evaluate({"extra": e}) for e in ["", *extras])
        if wanted and (key := (each.name, frozenset(each.extras))) not in found:
            found.add(key)
            needed_for(metadata.requires(each.name) or (), each.extras, found)
    return found


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """An environment with the package's dependencies, and none of the tools for development.

    They are links to the installed ones, since unpacking torch again would take minutes.
    """
    folder = tmp_path_factory.mktemp("environment")
    call(sys.executable, "-m", "venv", "--without-pip", folder)
    (packages,) = folder.glob("lib/python*/site-packages")
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    for name, _ in needed_for(declared, [], set()):
        library = metadata.distribution(name)
        for entry in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
            if not (packages / entry).exists():
                (packages / entry).symlink_to(library.locate_file(entry))
    return folder / "bin"


def test_a_tiny_experiment_runs_to_its_report(programs, tmp_path):
    # Without --no-deps, pip might replace a library, and follow the links as it does so.
    call(sys.executable, "-m", "pip", "--python", programs / "python", "install", "--no-deps", ROOT)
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
    logs = [(project.results / f"logs/{job}.log").read_text() for job in ("train.en-de", "split")]
    assert [f"torch {torch.__version__}" in log for log in logs] == [True, False]
    assert "Nothing to be done" in call(programs / "balustrade", "run", cwd=folder)
