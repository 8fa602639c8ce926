"""Tables of worked examples, measured by the code that the workflow runs."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from balustrade import import_arrays
from balustrade.induction.methods import BALUSTERS
from balustrade.induction.protocols import PAPER, STANDARD
from balustrade.pipeline.config import Config
from balustrade.pipeline.variants import systems
from balustrade.reporting import methods as comparisons
from balustrade.reporting import paper
from balustrade.scoring.selection import SearchSettings
from balustrade.study.measuring import Study
from balustrade.study.records import read_records, write_records
from balustrade.study.subjects import ReferenceSet, Skipped, System
from balustrade.treebanks.reading import references_in_memory
from balustrade.treebanks.reference import References

# No baseline gives this tree. Of its phrases that are the first or last child of another, `d e`
# and `c d e` are the last, and `a b` is the first.
SHORT = "(S (NP a b) (VP c (NP d e)))"
LONG = "(S a (VP b c d e f g h i j k))"
# For each row of a head, where it attends. A run of equal values is a baluster.
HEADS = {
    "right": [0, 0, 2, 3, 3],  # a b, d e
    "verb": [0, 1, 2, 2, 2],  # c d e
    "wrong": [0, 1, 1, 1, 4],  # b c d
    "none": [0, 1, 2, 3, 4],
}
REFERENCE = ReferenceSet("a_b <b> 50%", "parsed", 40, Skipped(1, 2, 0), False, 0.25)


def study(name, layers, role="main", long_sentences=0):
    """A system with these heads in its layers, on 40 short sentences and some long ones."""
    short = np.eye(5)[np.array([[HEADS[head] for head in layer] for layer in layers])]
    long = np.broadcast_to(np.eye(11), (*short.shape[:2], 11, 11))
    source = import_arrays(
        [short] * 40 + [long] * long_sentences,
        ["a b c d e"] * 40 + ["a b c d e f g h i j k"] * long_sentences,
    )
    trees = References(
        references_in_memory([SHORT] * 40 + [LONG] * long_sentences), "trees", "trees"
    )
    system = System("en", name, role, name, "rand.init", (name,), name == "my_bert")
    return Study(system, source, trees, REFERENCE, max_length=20, threads=1)


def scores(*studies, protocol=PAPER):
    return [row for each in studies for row in each.scores([protocol], [BALUSTERS], [], False)]


@pytest.fixture
def written(tmp_path):
    """Pass rows through a file, as the workflow does, and write their table."""

    def write(make, rows):
        write_records(tmp_path / "rows", type(rows[0]), rows)
        assert read_records(type(rows[0]), tmp_path / "rows") == rows
        make(rows).write(tmp_path, "table")
        return pd.read_csv(tmp_path / "table.tsv", sep="\t")

    return write


GOOD, BAD = [["right", "verb"]], [["wrong", "none"]]


def test_table_2_is_in_percent(written):
    table = written(
        paper.trees_table, scores(study("rand.init", BAD, "untrained"), study("en-de", GOOD))
    )
    # rbal has b c, d e, b c d e and the root; lbal has a b, c d, a b c d and the root.
    assert table[["system", "method", "precision", "recall"]].to_numpy().tolist() == [
        ["rbal", "baseline", 50, 50],
        ["lbal", "baseline", 50, 50],
        ["rand.init", "balusters", 25, 25],
        ["en-de", "balusters", 100, 100],
    ]
    assert table.loc[0, ["sentences", "skipped", "split_words", "in_corpus"]].tolist() == [
        40,
        3,
        0,
        25,
    ]


def test_a_table_names_its_reference_and_markup_stays_text(written, tmp_path):
    written(paper.trees_table, scores(study("en-de", GOOD)))
    assert r"a\_b \<b\> 50% (parsed)" in " ".join((tmp_path / "table.md").read_text().split())
    latex = (tmp_path / "table.tex").read_text()
    assert r"a\_b \textless{}b\textgreater{} 50\% (parsed" in latex
    assert "100.0 &" in latex


def test_a_table_says_which_models_read_fewer_sentences():
    limits = {"a": 12, "b": 12, "all": None, "plenty": 40}
    config = Config(
        pretrained=[{"model": name, "sentences": limit} for name, limit in limits.items()],
        pools={"both": ["a", "b"]},
    )
    rows = scores(*(replace(study("any", GOOD), system=each) for each in systems(config, "en")))
    rows = [replace(row, sentences=row.system.limit or 40) for row in rows]
    assert "Scored on 40 sentences (12 for a, b and both)." in paper.trees_table(rows).note


@pytest.mark.parametrize(("sizes", "said"), [((10, 10), "10"), ((20, 10), "10 to 20")])
def test_a_table_says_how_many_sentences_chose_the_heads(sizes, said):
    selections, heldout = [], []
    for name, size in zip(("en-de", "my_bert"), sizes, strict=True):
        each, settings = study(name, GOOD), SearchSettings(size)
        selections.append(each.selection("add", settings, False))
        heldout += each.heldout([PAPER], [BALUSTERS], settings)
    assert f"on {said} of the sentences" in paper.selection_table(selections).note
    assert f"choosing heads on {sizes[0]} others" in comparisons.heldout_table(heldout).note


def test_what_a_pretrained_model_was_trained_on_is_not_claimed(written):
    table = written(paper.trees_table, scores(study("my_bert", GOOD)))
    assert table["in_corpus"].isna().all()


def test_gains_are_in_points_and_layer_shares_are_a_mean_over_systems(written):
    first = study("en-de", [["right", "wrong"], ["wrong", "verb"], ["wrong", "wrong"]])
    second = study("en-fr", [["none"], ["none"], ["right"]])
    rows = [
        first.selection("add", SearchSettings(10), False),
        second.selection("add", SearchSettings(40), False),
        second.selection("remove", SearchSettings(10), False),
    ]
    unselected = scores(first)[0].f1.value
    gains = written(paper.selection_table, rows)
    assert gains["heads"].tolist()[:2] == ["L1H1,L2H2", "L3H1"]
    assert unselected < 1
    assert gains.loc[0, ["f1_gain", "heldout_f1_gain"]].tolist() == [100 - 100 * unselected] * 2
    assert gains["heldout_f1_gain"].isna().tolist() == [False, True, False]
    layers = written(paper.layers_table, rows)
    shares = [25, 25, 50]
    assert layers.to_dict("list") == {"layer": [1, 2, 3], "share": shares, "translators": shares}


def test_unlike_models_have_their_own_layer_shares(written, tmp_path):
    studies = study("en-de", [["right"], ["none"]]), study("my_bert", [["none"]] * 2 + [["right"]])
    written(paper.layers_table, [s.selection("add", SearchSettings(10), False) for s in studies])
    assert (
        "layer & translators & my\\_bert on en & published \\\\\n\\midrule\n"
        "1 & 100\\% & 0\\% & 36\\% \\\\\n2 & 0\\% & 0\\% & 3\\% \\\\\n3 &  & 100\\% & 10\\%"
    ) in (tmp_path / "table.tex").read_text()


def test_branching_is_the_share_of_last_children(written):
    table = written(comparisons.branching_table, scores(study("en-de", GOOD), study("en-fr", BAD)))
    shares = table.set_index(["system", "method"])["right_branching"].round(1).to_dict()
    # The bad heads give ((a ((b c) d)) e), where only b c d is a last child.
    assert shares == {
        ("en-de", "reference"): 66.7,
        ("en-de", "balusters"): 66.7,
        ("en-fr", "reference"): 66.7,
        ("en-fr", "balusters"): 33.3,
    }


def test_lengths_and_labels_break_the_score_down(written):
    rows = scores(study("en-de", GOOD, long_sentences=5), protocol=STANDARD)
    lengths = written(comparisons.lengths_table, rows).set_index(["method", "words"])
    found = lengths.loc[["balusters", "rbranch"], ["sentences", "f1"]].round(1)
    # Right-branching finds 2 of a short sentence's 3 spans; and with 9 spans, the long one's one.
    assert found.to_dict("split") == {
        "index": [(m, w) for m in ("balusters", "rbranch") for w in ("1-10", "11-20")],
        "columns": ["sentences", "f1"],
        "data": [[40, 100], [5, 0], [40, 66.7], [5, 20]],
    }
    labels = written(comparisons.labels_table, rows).query("method == 'rbranch'")
    assert labels[["label", "spans", "recall"]].to_numpy().tolist() == [
        ["NP", 80, 50],
        ["VP", 45, 100],
    ]
