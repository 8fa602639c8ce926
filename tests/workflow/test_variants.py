"""The small preset with toy sizes, a second seed, and pooled pretrained models."""

import numpy as np
import pytest

from balustrade import evaluate, fit
from helpers import tiny_models
from helpers.paths import ROOT
from helpers.projects import TINY, Project

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("variants"))
    for family in "t5", "gpt2":
        tiny_models.build(family, project.folder / family)
    changes = {
        "model": {"decoder_layers": 1},
        "snapshots": [20],
        "extra_seeds": [7],
        "references": {"fr": None},
        "pretrained": [
            {"model": "t5", "prefix": "translate :"},
            {"model": "./gpt2", "name": "causal"},
        ],
        "pools": {"both": ["t5", "causal"]},
    }
    project.finish(base=TINY, presets=[ROOT / "config/small.yaml"], changes=changes)
    return project


def f1(project, *systems, **options):
    dumps = [project.results / f"attention/en/{system}.h5" for system in systems]
    return 100 * evaluate(dumps, project.results / "references/en.jsonl", **options).f1


def test_seeds_have_their_spread(project):
    scores = [f1(project, system) for system in ("en-fr", "en-fr.seed7")]
    row = project.table("seeds").iloc[0]
    assert row[["f1_mean", "f1_sd"]].tolist() == pytest.approx(
        [np.mean(scores), np.std(scores, ddof=1)], abs=1e-3
    )
    assert row["f1_sd"] > 0


def test_seeds_snapshots_and_pools_have_probes_against_their_own_twins(project):
    table = project.table("verdicts").set_index("system")
    assert {*table.index} == {"en-fr", "en-fr.seed7", "t5", "causal", "both"} | {
        f"{name}.at20" for name in ("en-fr", "en-fr.seed7")
    }
    for system, dumps in ("en-fr.seed7.at20", ["en-fr.seed7.at20"]), ("both", ["t5", "causal"]):
        twins = [project.results / f"attention/en/{name}.context-free.h5" for name in dumps]
        probe = fit(twins, project.results / "references/en.jsonl", first=12)
        assert table["context_free"][system] == pytest.approx(100 * probe.heldout.f1, abs=1e-3)
    assert "Over 2 seeds" in (project.results / "summary.md").read_text()


def test_snapshots_show_the_translator_learning(project):
    table = project.table("learning").query("protocol == 'paper' and method == 'balusters'")
    assert table["percent"].tolist() == [0, 20, 100]
    expected = [f1(project, system) for system in ("rand.init", "en-fr.at20", "en-fr")]
    assert table["f1"].tolist() == pytest.approx(expected, abs=1e-3)
    heads = project.table("heads").query("system == 'en-fr.at20'")
    assert table["balustrade"].iloc[1] == pytest.approx(heads["balustrade"].mean(), abs=1e-3)
    for name in "bleu", "balustrade", "balustrade_hardened", "baluster_length":
        low, value, high = table.iloc[2][[f"{name}_low", name, f"{name}_high"]]
        assert low <= value <= high
    assert table["bleu"].iloc[1] < table["bleu"].iloc[2]
    assert (project.results / "figures/overview/learning.png").is_file()


def test_snapshots_are_a_series(project):
    series, verdicts = project.table("series"), project.table("verdicts").set_index("system")
    assert series["step"].tolist() == [20, 100]
    assert series["score"].tolist() == verdicts["score"][["en-fr.at20", "en-fr"]].tolist()
    assert "overview/series.en.en-fr.png" in (project.results / "report/index.html").read_text()


def test_table_2_has_each_model_with_its_own_baselines_and_no_variants(project):
    own = [
        f"{name}{end}" for name in ("t5", "causal") for end in (".rbal", ".lbal", ".rand.init", "")
    ]
    assert project.table("trees")["system"].tolist() == ["rbal", "lbal", "rand.init", "en-fr", *own]


def test_a_pool_has_its_members_heads(project):
    row = project.table("scores").query("system == 'both' and method == 'chart'").iloc[0]
    expected = f1(project, "t5", "causal", protocol="standard", method="chart")
    assert row["f1"] == pytest.approx(expected, abs=1e-3)
    assert (
        project.table("heldout").query("system == 'both'")["heads"].str.match("t5:|causal:").all()
    )
