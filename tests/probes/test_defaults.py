"""What the commands do when they are given no options."""

import tarfile

import numpy as np
import pytest

import balustrade
from balustrade import BalustradeError
from balustrade.attention.dump_writer import AttentionInMemory
from helpers.commands import command
from helpers.planted import in_memory, planted

UD = "en_x-ud-dev.jsonl", "en_x-ud-test.jsonl", "en_x-ud-train.jsonl"


def some(attention, places, **origin):
    return AttentionInMemory([(attention.sentence(i), attention.stored(i)) for i in places], origin)


def divided(folder, names, trees):
    """Write 20 trees to each file."""
    for number, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        own = trees[20 * number : 20 * (number + 1)]
        (folder / name).write_text("\n".join(tree.to_json() for tree in own))
    return folder


def test_a_probe_takes_arcs_if_the_reference_has_them_and_else_phrases():
    attention, trees = planted(12)
    brackets = [tree.to_brackets() for tree in trees]
    found = [balustrade.fit(attention, each, first=6) for each in (iter(trees), brackets)]
    assert [each.summary()["protocol"] for each in found] == ["dependency", "standard"]
    assert found[0].to_frame().loc["uas", "value"] == found[0].heldout.uas
    with pytest.raises(BalustradeError, match="no sentence was held out"):
        balustrade.fit(attention, trees).to_frame()


def test_a_score_comes_with_the_strongest_baseline(tmp_path):
    attention, trees = planted(30)
    attention.save(tmp_path / "d.h5")
    divided(tmp_path / "trees", ["a.jsonl", "b.jsonl"], trees)
    versus = balustrade.evaluate(attention, trees).versus
    assert versus["f1"] == balustrade.evaluate(attention, trees, baseline=versus["baseline"]).f1
    given = "evaluate", "d.h5", "--reference", "trees"
    assert f"the strongest, has {versus['f1']:.1%}" in command(*given, cwd=tmp_path).stdout
    assert "baseline" not in command(*given, "--no-versus", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("names", "train", "scored"),
    [(UD, 40, 20), (["dev/1.jsonl", "train/1.jsonl", "unused.jsonl"], 20, 0)],
)
def test_a_divided_treebank_is_fitted_on_train_and_scored_on_test_or_dev(
    tmp_path, names, train, scored
):
    attention, trees = planted(60, strength=0.7)
    folder = divided(tmp_path / "test", names, trees)
    places = [*range(train, train + 8), *range(scored, scored + 20)]
    by_hand = some(attention, places), [trees[i] for i in places]
    fitted = balustrade.fit(attention, folder, first=8, repeats=2)
    assert fitted.heldout.uas == balustrade.fit(*by_hand, first=8).heldout.uas
    assert (fitted.heldout.sentences, fitted.heldout.skipped) == (20, 0)
    assert balustrade.evaluate(attention, folder, parser=fitted).uas == fitted.heldout.uas
    selected = balustrade.select(attention, folder, first=8)
    assert selected.heldout.f1 == balustrade.select(*by_hand, first=8).heldout.f1


def test_an_archives_members_and_printed_trees_keep_their_parts(tmp_path, write):
    with tarfile.open(tmp_path / "test.tar", "w") as archive:
        archive.add(divided(tmp_path / "ud", UD, planted(60)[1]), "ud")
    lines = [tree.to_json() for tree in balustrade.read_trees(tmp_path / "test.tar")]
    again = balustrade.read_trees(write("all.jsonl", "\n".join(lines)))
    assert [tree.part for tree in again][::20] == ["dev", "test", "train"]
    assert {tree.part for tree in balustrade.read_trees(tmp_path / "ud" / UD[1])} == {None}


@pytest.mark.parametrize("study", [balustrade.fit, balustrade.select])
def test_a_dump_that_stops_before_the_train_file_is_refused(tmp_path, study):
    attention, trees = planted(60)
    with pytest.raises(BalustradeError, match="has no sentence of `train`"):
        study(some(attention, range(40), limit=40), divided(tmp_path, UD, trees), first=8)


def test_selected_heads_are_scored_without_the_sentences_that_chose_them():
    attention, trees = planted(20)
    selected = balustrade.select(attention, trees, first=5)
    scores = balustrade.evaluate(attention, trees, heads=selected.heads)
    assert (scores.f1, scores.sentences, scores.skipped) == (selected.heldout.f1, 15, 0)
    assert balustrade.evaluate(attention, trees, heads=list(selected.heads)).sentences == 20


def test_the_explorer_of_a_probe_starts_after_its_own_trees():
    attention, trees = planted(8)
    fitted = balustrade.fit(attention, trees, first=5)
    page = balustrade.explore(attention, reference=trees, parser=fitted, sentences=2).html
    assert [number for number in range(8) if f"s{number}w0" in page] == [5, 6]


def test_a_reading_that_cannot_see_a_causal_model_is_refused():
    attention, trees = planted(8)
    masks = [np.where(np.tri(len(tree.words)), 0, -np.inf) for tree in trees]
    logits = [np.log(attention.stored(i)) + mask for i, mask in enumerate(masks)]
    causal = in_memory([tree.words for tree in trees], logits)
    cohesion = {"method": "cohesion", "protocol": "standard"}
    for ask in [
        lambda: balustrade.fit(causal),
        lambda: balustrade.evaluate(causal, trees, parser=balustrade.fit(attention)),
        lambda: balustrade.evaluate(causal, trees, **cohesion),
        lambda: next(balustrade.extract(causal, **cohesion)),
        lambda: balustrade.select(causal, trees, **cohesion),
        lambda: balustrade.compare(attention, causal, trees, **cohesion),
        lambda: balustrade.explore(causal, **cohesion),
    ]:
        with pytest.raises(BalustradeError, match="cannot see a causal model"):
            ask()
