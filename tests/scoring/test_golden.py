"""Against the output of the authors' script, on real attention."""

import json

import pytest
import yaml

from balustrade import evaluate, extract, import_attention, select
from helpers.paths import ROOT

HEAD_SETS = ["all", "one_head", "layer_3", "best_by_addition", "best_by_ablation"]


@pytest.fixture(scope="module")
def dump(golden, tmp_path_factory):
    path = tmp_path_factory.mktemp("golden") / "dump.h5"
    import_attention(golden / "attentions.npz", golden / "tokens.txt", path)
    return path


@pytest.fixture(scope="module")
def expected(golden):
    return json.loads((golden / "expected.json").read_text())


@pytest.mark.parametrize("name", [*HEAD_SETS, "all_with_layer_means"])
def test_trees_and_scores(golden, dump, expected, name):
    case = expected[name]
    options = {"heads": case["heads"]} if name in HEAD_SETS else {"layer_means": True}
    assert [[*map(list, tree.spans)] for tree in extract(dump, **options)] == case["spans"]
    scores = evaluate(dump, golden / "reference.mrg", **options)
    assert (scores.precision, scores.recall) == (case["precision"], case["recall"])


def test_the_papers_preset_gives_the_papers_figure_3_from_the_authors_attention(golden, tmp_path):
    folder, dump = golden / "authors", tmp_path / "dump.h5"
    import_attention(folder / "attentions.npz", folder / "tokens.txt", dump)
    published = {*map(tuple, json.loads((folder / "figure3.json").read_text())["spans"])}
    preset = yaml.safe_load((ROOT / "config/paper.yaml").read_text())["extraction"]["layer_means"]
    trees = (next(extract(dump, layer_means=each)) for each in (preset, False))
    assert [len(published & {*tree.spans}) for tree in trees] == [30, 27]


@pytest.mark.parametrize("name", ["lbal", "rbal", "lbranch", "rbranch"])
def test_baselines(golden, dump, expected, name):
    scores = evaluate(dump, golden / "reference.mrg", baseline=name)
    assert {"precision": scores.precision, "recall": scores.recall} == expected[name]


@pytest.mark.parametrize(
    ("direction", "name"), [("add", "best_by_addition"), ("remove", "best_by_ablation")]
)
def test_selected_heads(golden, dump, expected, direction, name):
    selection = select(dump, golden / "reference.mrg", direction=direction)
    assert selection.heads == expected[name]["heads"]
    assert selection.precision == expected[name]["precision"]
