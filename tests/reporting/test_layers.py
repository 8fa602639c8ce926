"""Scores by head and by layer, for the paper's method and for another."""

import numpy as np
import pandas as pd
import pytest

from balustrade import evaluate, import_arrays
from balustrade.attention.heads import all_heads
from balustrade.induction.baselines import BASELINES
from balustrade.induction.methods import BALUSTERS, COHESION, DISTANCE
from balustrade.induction.protocols import PAPER, STANDARD, WORDS
from balustrade.reporting import canvas, layers, paper
from balustrade.reporting.system import featured_figures, system_figures
from balustrade.scoring.selection import SearchSettings
from balustrade.study.measuring import Study, describe_heads
from balustrade.study.subjects import ReferenceSet, Skipped, System
from balustrade.treebanks.reading import references_in_memory
from balustrade.treebanks.reference import References
from helpers.examples import random_attention
from helpers.figures import assert_legible

WORDS_READ = ["Le", "café", "est", "très", "bon", "."]
SUBWORDS = ["Le", "Ġcaf", "Ã©", "Ġest", "ĠtrÃ¨s", "Ġbon", "Ġ."]
TREES = ["(S (NP Le café) (VP est (AP très bon)) .)", "(S (X Le café est) (AP très bon) .)"] * 4
SEARCH = SearchSettings(4)


@pytest.fixture(scope="module")
def hybrid():
    """A model in which only the layers 3 and 6 attend, with three heads each."""
    generator = np.random.default_rng(0)
    arrays = [random_attention(generator, 6, 7, "peaked").reshape(2, 3, 7, 7) for _ in TREES]
    source = import_arrays(arrays, [SUBWORDS] * len(TREES))
    source.layer_numbers, source.heads = (3, 6), all_heads((3, 6), 3)
    system = System("fr", "lfm", "main", "lfm", "lfm.rand.init", ("lfm",), True)
    about = ReferenceSet("toy", "annotated", len(TREES), Skipped(0, 0, 0), False, None)
    return Study(
        system, source, References(references_in_memory(TREES), "toy", "toy"), about, 20, 1
    )


@pytest.mark.parametrize(("method", "protocol"), [(COHESION, STANDARD), (DISTANCE, WORDS)])
def test_each_head_and_layer_scores_as_it_does_when_named(hybrid, method, protocol):
    row = describe_heads(hybrid, method, protocol)
    assert [(p.method, p.protocol) for p in row.profiles] == [
        ("balusters", PAPER),
        (method.name, protocol),
    ]
    assert [each.f1 for each in row.heads] == [f1 for _, f1 in row.profiles[0].heads]
    for profile in row.profiles:
        options = {"method": profile.method, "protocol": profile.protocol.name}
        for name, f1 in [*profile.heads, *((f"L{layer}", f1) for layer, f1 in profile.layers)]:
            expected = evaluate(hybrid.source, TREES, heads=str(name), **options)
            assert (f1.value, *f1.interval) == pytest.approx(
                (expected.f1, *expected.estimate("f1").interval)
            )
        protocol = profile.protocol.name
        scores = (evaluate(hybrid.source, TREES, baseline=b, protocol=protocol) for b in BASELINES)
        assert profile.baseline_f1 == max(each.f1 for each in scores)


def test_the_papers_own_way_is_not_shown_twice(hybrid):
    row = describe_heads(hybrid, BALUSTERS, PAPER)
    assert len(row.profiles) == 1
    assert layers.layer_scores_table([row], []).cells.shape == (2, 5)
    assert layers.heads_table([row]).cells.shape == (3, 8)


def test_tables_have_both_methods_the_true_layers_and_the_chosen_heads(hybrid):
    row = describe_heads(hybrid, COHESION, STANDARD)
    (held,) = hybrid.heldout([STANDARD], [COHESION], SEARCH)
    table = layers.heads_table([row])
    best, f1 = row.profiles[1].best_head()
    assert table.frame["featured_f1"].max() == 100 * f1.value
    shown = table.cells.set_index("head")["F1, cohesion, standard"]
    assert shown[str(best)] == f"{100 * f1.value:.1f}%"
    assert table.frame["layer"].tolist() == [3, 3, 3, 6, 6, 6]
    assert layers.classes_table([row]).frame["layer"].tolist() == ["3", "6", "all"]
    shares = paper.layers_table([hybrid.selection("add", SEARCH, False)]).frame
    assert (shares["layer"].tolist(), shares["share"].sum()) == ([3, 6], pytest.approx(100))

    frame = layers.layer_scores_table([row], [held]).frame.set_index(["method", "layer"])
    assert frame.loc[("cohesion", best.layer), "best_head"] == str(best)
    named = ",".join(frame.loc["cohesion", "chosen_heads"]).split(",")
    assert set(filter(None, named)) == set(map(str, held.chosen.heads))
    assert pd.isna(frame.loc[("balusters", 3), "chosen_count"])
    listed = layers.chosen_heads_table([held]).cells["heads"]
    assert listed.tolist() == [", ".join(map(str, held.chosen.heads))]


def test_figures_have_the_true_layers_and_subwords_as_text(hybrid):
    row = describe_heads(hybrid, COHESION, STANDARD)
    heldout = list(hybrid.heldout([STANDARD], [COHESION], SEARCH))
    selections = [hybrid.selection(way, SEARCH, False) for way in ("add", "remove")]
    with canvas.style():
        figures = [
            *system_figures(hybrid.source, hybrid.scorer().gold(), [5], [], selections, row),
            *featured_figures(hybrid, [5], row, row, heldout),
        ]
        texts = {name: assert_legible(name, figure) for name, figure, _ in figures}
    assert {"caf·", "é", "très"} < texts["sentence5.tree"]
    assert {"café", "très"} < texts["sentence5.tree.cohesion.standard"]
    assert texts["sentence5.sheet"] > set(map(str, hybrid.source.heads))
    for name, profile in zip(("heads", "heads.cohesion.standard"), row.profiles, strict=True):
        assert {"6", *(f"{100 * f1.value:.1f}" for _, f1 in profile.heads)} < texts[name]
    assert {"3", "6", "cohesion, standard"} < texts["layers"]
    captions = {name: caption for name, _, caption in figures}
    assert "was not among those that chose" in captions["sentence5.tree.cohesion.standard"]
