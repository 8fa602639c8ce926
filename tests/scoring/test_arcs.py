"""Dependency trees: their scores, their files, and the heads that hold them."""

import io

import numpy as np
import pytest
from udtools import udeval

import balustrade
from balustrade import BalustradeError
from balustrade.induction.leaf_attention import SentenceAttention
from balustrade.induction.protocols import DEPENDENCY
from helpers.planted import ARC_HEAD, dependency_tree, in_memory, planted
from helpers.tiny_models import build

ROWS = [
    "1 le DET 2 det, 2 chien NOUN 0 root, 3-4 du _ _ _, 3 de ADP 5 case, 4 le DET 5 det, "
    "5 roi NOUN 2 nmod, 6 . PUNCT 2 punct",
    "1 le DET 2 det, 2 loup NOUN 3 nsubj, 3 voit VERB 0 root, 4 . PUNCT 3 punct",
]


def conllu(sentence):
    rows = (row.split() for row in sentence.split(", "))
    return "".join(
        f"{i}\t{form}\t_\t{tag}\t_\t_\t{head}\t{rel}\t_\t_\n" for i, form, tag, head, rel in rows
    )


@pytest.fixture(scope="module")
def french(tmp_path_factory):
    folder = tmp_path_factory.mktemp("french")
    (folder / "gold.conllu").write_text("".join(f"{conllu(each)}\n" for each in ROWS))
    attention = balustrade.attend(build("bert", folder / "bert"), reference=folder / "gold.conllu")
    attention.save(folder / "dump.h5")
    return folder / "dump.h5", folder / "gold.conllu", attention


def test_the_chains_score_as_worked_out_by_hand(french):
    scores = {
        name: balustrade.evaluate(*french[:2], protocol="dependency", baseline=name)
        for name in ("next", "previous")
    }
    # Of 10 words, 4 hang on the next and 1 on the previous. Of 6 arcs without punctuation, 4 join
    # neighbours.
    assert (scores["next"].uas, scores["previous"].uas) == (0.4, 0.1)
    assert scores["next"].uuas == scores["previous"].uuas == pytest.approx(4 / 6)
    assert scores["next"].summary()["recall_by_label"]["det"]["recall"] == 1


def test_uas_is_that_of_the_shared_tasks_scorer_on_what_we_write(french):
    dump, gold, _ = french
    fitted = balustrade.fit(dump, protocol="dependency")
    for options in {"protocol": "dependency"}, {"parser": fitted}:
        trees = enumerate(balustrade.extract(dump, **options), 1)
        written = "".join(f"{tree.to_conllu(number)}\n" for number, tree in trees)
        assert "3-4\tdu\t" in written
        files = (
            udeval.load_conllu(io.StringIO(text), "", {}) for text in (gold.read_text(), written)
        )
        theirs = udeval.evaluate(*files)["UAS"].f1
        assert 0 < theirs == pytest.approx(balustrade.evaluate(dump, gold, **options).uas)


def test_the_parts_of_a_multiword_token_share_its_attention(french):
    source = french[2]
    leaves = DEPENDENCY.leaves(source.sentence(0))
    assert leaves.tokens == ["le", "chien", "de", "le", "roi", "."]
    matrices = SentenceAttention(source, 0, leaves).between_leaves().matrices()
    assert np.array_equal(matrices[:, 2], matrices[:, 3])
    assert np.array_equal(matrices[..., 2], matrices[..., 3])
    assert matrices.sum(axis=-1) == pytest.approx(1)


@pytest.mark.parametrize("direction", ["add", "remove"])
def test_selection_finds_the_planted_head_and_each_step_scores_as_evaluate_does(direction):
    attention, trees = planted(20)
    found = balustrade.select(
        attention, trees, protocol="dependency", first=20, direction=direction
    )
    assert ARC_HEAD in found.heads
    moved = []
    for head, value in found.curve:
        moved.append(head)
        heads = moved if direction == "add" else {*map(str, attention.heads)} - {*moved}
        scores = balustrade.evaluate(attention, trees, protocol="dependency", heads=heads)
        assert value == pytest.approx(scores.uuas)


def test_each_heads_own_trees_and_each_relations_head_are_scored_on_other_sentences():
    attention, trees = planted(40)
    found = balustrade.select(attention, trees, protocol="dependency", first=15).summary()
    for head, uuas in found["uuas_by_head"].items():
        alone = balustrade.evaluate(attention, trees, protocol="dependency", heads=head, skip=15)
        assert uuas == pytest.approx(alone.uuas)
    for name, relation in found["relations"].items():
        steps = [
            head - word
            for tree in trees[15:]
            for word, head in enumerate(tree.arcs.heads, 1)
            if tree.arcs.relations[word - 1] == name
        ]
        assert (relation["head"], relation["direction"]) == (ARC_HEAD, "dependent to head")
        assert relation["arcs"] == len(steps)
        assert relation["offset_accuracy"] == pytest.approx(
            steps.count(relation["offset"]) / len(steps)
        )
        assert relation["accuracy"] > 0.95


def test_mirrored_attention_gives_the_same_arcs():
    plain, mirrored = (
        balustrade.evaluate(*planted(20), protocol="dependency", control=control)
        for control in (None, "mirrored")
    )
    assert (plain.uas, plain.uuas) == (mirrored.uas, mirrored.uuas)


def test_a_reference_with_two_roots_has_a_lower_ceiling():
    attention = in_memory([[*"abcd"]], [np.zeros((1, 1, 4, 4))])
    tree = dependency_tree([*"abcd"], [0, 1, 0, 3])
    assert balustrade.evaluate(attention, [tree], protocol="dependency").ceiling == 0.75


def test_what_is_for_spans_is_refused():
    attention, trees = planted(2)
    for options, message in [
        ({"method": "balusters"}, "gives spans"),
        ({"baseline": "rbal"}, "next, previous"),
    ]:
        with pytest.raises(BalustradeError, match=message):
            balustrade.evaluate(attention, trees, protocol="dependency", **options)
    with pytest.raises(BalustradeError, match="has no arcs"):
        balustrade.evaluate(
            attention, [tree.to_brackets() for tree in trees], protocol="dependency"
        )
    with pytest.raises(BalustradeError, match="CoNLL-U holds arcs"):
        next(balustrade.extract(attention)).to_conllu()
