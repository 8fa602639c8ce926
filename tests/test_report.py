import pandas as pd
import pytest

from balustrade.report.render import write_bleu, write_selection, write_trees


def scores(precision, recall, f1, sentences=10):
    return {"precision": precision, "recall": recall, "f1": f1, "sentences": sentences}


def selection(system, direction, heads, heldout=True):
    base = scores(0.4, 0.3, 0.35)
    return {
        "system": system,
        "direction": direction,
        "heads": heads,
        "layers": 3,
        "overall": {"selected": scores(0.5, 0.28, 0.36), "all_heads": base},
        "selected_on": {"selected": scores(0.6, 0.6, 0.6, 4), "all_heads": base},
        "heldout": {"selected": scores(0.3, 0.3, 0.3), "all_heads": base} if heldout else None,
    }


@pytest.fixture
def folder(tmp_path):
    bleu = {"system": "en-de", "bleu": 12.34, "signature": "a:1|b:2", "copy_bleu": 0.5}
    write_bleu(tmp_path, [bleu])
    reference = {"language": "en", "name": "a_b <b> 50%", "kind": "parsed", "sentences": 10}
    references = [reference | {"skipped": {"a": 1, "b": 2}}]
    rbal = {"language": "en", "system": "rbal", "method": "baseline", **scores(0.5, 0.25, 0.3)}
    write_trees(tmp_path, [rbal], references)
    selections = [
        selection("en-de", "add", ["L1H1", "L3H1", "L1H2", "L1H4"]),
        selection("en-de", "remove", ["L2H1"]),
        selection("en-fr", "add", ["L3H2"], heldout=False),
    ]
    write_selection(tmp_path, selections, references)
    return tmp_path


def test_scores_are_in_percent_and_gains_in_points(folder):
    trees = pd.read_csv(folder / "trees.tsv", sep="\t")
    assert trees.iloc[0, :9].tolist() == ["en", "rbal", "baseline", "paper", 50, 25, 30, 10, 3]
    gains = pd.read_csv(folder / "selection.tsv", sep="\t")
    assert gains.iloc[0, :7].tolist() == ["en-de", "add", "L1H1,L3H1,L1H2,L1H4", 10, -2, 1, -5]
    assert gains["heldout_f1_gain"].isna().tolist() == [False, False, True]


def test_layer_shares_are_a_mean_over_systems_for_addition_alone(folder):
    layers = pd.read_csv(folder / "layers.tsv", sep="\t")
    assert layers.to_dict("list") == {"layer": [1, 2, 3], "share": [37.5, 0, 62.5]}


def test_a_table_names_its_reference_and_markup_stays_text(folder):
    assert r"a\_b \<b\> 50% (parsed; 10 scored, 3 skipped)" in (folder / "trees.md").read_text()
    latex = (folder / "trees.tex").read_text()
    assert r"a\_b \textless{}b\textgreater{} 50\% (parsed" in latex
    assert r"50.0\% &" in latex
