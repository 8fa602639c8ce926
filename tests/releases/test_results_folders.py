"""A release's results folder is taken up without a step of training, and without checkpoints.

tests/stored/results-*/ has what each release left of this config, less all that is quick to redo.
"""

import shutil

import pytest

from helpers.paths import STORED
from helpers.projects import Project

pytestmark = pytest.mark.long

CONFIG = {
    "name": "tiny",
    "languages": ["en", "de"],
    "snapshots": [50],
    "corpus": {
        "source": "files",
        "files": [{"de": "text.de", "en": "text.en"}],
        "development": 20,
        "evaluation": 5,
    },
    "subwords": {"size": 330},
    "model": {"encoder_layers": 1, "heads": 1, "width": 4, "feed_forward": 4},
    "training": {"epochs": 1},
    "references": {"en": {"path": "trees.en"}, "de": None},
}
MODEL = "results/tiny/models/en-de"


def project_of(release, folder):
    project = Project(folder)
    shutil.copytree(STORED / f"results-{release}", project.results)
    return project


def weights(folder):
    return sorted(path.read_bytes() for path in folder.rglob("model.pt"))


@pytest.mark.parametrize("release", ["3c7fbe1", "660063e"])
def test_its_model_is_taken_up(release, tmp_path):
    project = project_of(release, tmp_path)
    assert " steps on " not in project.finish(MODEL, base=CONFIG)
    assert weights(project.results / "models") == weights(STORED / f"results-{release}")
    assert project.planned(MODEL, base=CONFIG) == {}


def test_with_another_corpus_it_is_trained_again_and_kept(tmp_path):
    project = project_of("3c7fbe1", tmp_path)
    for path in tmp_path.glob("text.*"):  # the same sentences, and so the same subwords
        *rest, one, other = path.read_text().splitlines(keepends=True)
        path.write_text("".join([*rest, other, one]))
    assert " steps on " in project.finish(MODEL, base=CONFIG)
    assert {*weights(STORED / "results-3c7fbe1")} < {*weights(project.results / "earlier")}
