"""The library without files, as in a notebook."""

from xml.etree import ElementTree

import nltk
import numpy as np
import pytest
import torch
import transformers

from balustrade import (
    BalustradeError,
    attend,
    evaluate,
    explore,
    extract,
    import_arrays,
    read_trees,
    select,
)
from helpers import tiny_models
from helpers.examples import toy_sentences
from helpers.paths import STORED

BRACKETS = [trees[0] for _, trees in toy_sentences(8, seed=0)]
TRANSLATOR = STORED / "translator-1"


@pytest.fixture(scope="module")
def held():
    return attend(TRANSLATOR, reference=BRACKETS, threads=1)


@pytest.fixture
def files(tmp_path, write):
    trees = write("trees.mrg", "\n".join(BRACKETS))
    assert attend(TRANSLATOR, tmp_path / "attention.h5", reference=trees, threads=1) == 8
    return tmp_path / "attention.h5", trees


@pytest.mark.parametrize(
    ("family", "loader"),
    [
        ("bert", transformers.AutoModelForMaskedLM),
        ("t5", transformers.AutoModelForSeq2SeqLM),
        ("t5", transformers.T5EncoderModel),
        ("bart", transformers.AutoModel),
        ("gpt2", transformers.AutoModelForCausalLM),
    ],
)
def test_a_loaded_model_attends_as_its_folder_does_and_is_left_as_it_was(tmp_path, family, loader):
    folder = tiny_models.build(family, tmp_path / family)
    model = loader.from_pretrained(folder).train()
    pair = model, transformers.AutoTokenizer.from_pretrained(folder)
    kind_of_attention, random_state = model.config._attn_implementation, torch.get_rng_state()
    for untrained in None, 3:
        options = {"sentences": ["the old wolf sees the baker ."], "untrained": untrained}
        loaded = attend(pair, **options)
        assert torch.equal(torch.get_rng_state(), random_state)
        stored = attend(folder, **options)
        random_state = torch.get_rng_state()
        assert loaded.sentence(0) == stored.sentence(0)
        np.testing.assert_allclose(loaded.matrices(0), stored.matrices(0), atol=1e-6)
    assert all(module.training for module in model.modules())
    assert model.config._attn_implementation == kind_of_attention


def test_attention_in_memory_gives_what_its_dump_gives(held, files):
    dump, trees = files
    assert list(extract(held, method="chart")) == list(extract(dump, method="chart"))
    assert evaluate(held, trees, versus=True).summary() == evaluate(*files, versus=True).summary()
    assert select(held, trees, first=4).summary() == select(*files, first=4).summary()
    page = explore(dump, reference=trees).html
    blanked = page.replace(str(dump), "DUMP").replace(str(trees), "TREES")
    assert explore(held, reference=BRACKETS).html == blanked


def test_it_can_be_saved_looked_at_and_pooled(held, files, tmp_path):
    held.save(tmp_path / "saved.h5")
    assert list(extract(tmp_path / "saved.h5")) == list(extract(held))
    assert repr(held) == "<attention: 8 sentences, 2 layers of 2 heads>"
    assert [str(head) for head in held.heads] == ["L1H1", "L1H2", "L2H1", "L2H2"]
    assert (held.matrices(3, "L2") == held.matrices(3)[2:]).all()
    pooled = evaluate([held, files[0]], BRACKETS, heads="attention:L2")
    assert pooled.f1 == evaluate(held, BRACKETS, heads=["L2H1", "L2H2"]).f1


def test_two_models_of_one_name_are_numbered_in_a_pool(held):
    pool = [held, attend(TRANSLATOR, reference=BRACKETS, threads=1)]
    assert {head[:11] for head, _ in select(pool, BRACKETS).curve} == {"attention.1", "attention.2"}


def test_trees_may_be_strings_or_nltks_or_ours(held, files):
    expected = evaluate(*files, protocol="standard").summary()["recall_by_label"]
    for trees in BRACKETS, map(nltk.Tree.fromstring, BRACKETS), read_trees(files[1]):
        scores = evaluate(held, trees, protocol="standard")
        assert scores.summary()["recall_by_label"] == expected
    extracted = extract(held, protocol="words")
    assert evaluate(held, extracted, protocol="words").f1 == 1


def test_one_tree_needs_no_list_and_its_leaves_stay_text():
    words = ["<b>", "(", "a&b"]
    source = import_arrays([np.eye(3)[None, None, [0, 1, 1]]], [words])
    theirs = nltk.Tree("S", ["<b>", nltk.Tree("NP", ["(", "a&b"])])
    assert evaluate(source, theirs).f1 == 1
    (tree,) = extract(source)
    assert tree.to_nltk() == nltk.Tree("X", ["<b>", nltk.Tree("X", ["(", "a&b"])])
    drawn = {node.text for node in ElementTree.fromstring(tree._repr_svg_()).iter()}
    assert drawn >= {*words, "X"}


def test_a_reference_gives_its_labelled_tree(write):
    trees = list(read_trees(write("trees", f"{BRACKETS[0]} (()) (S word)")))
    assert trees[0].to_nltk() == nltk.Tree.fromstring(BRACKETS[0])
    assert [tree.to_nltk().leaves() for tree in trees[1:]] == [[], ["word"]]


def test_scores_print_their_f1_and_give_a_frame(held):
    scores = evaluate(held, BRACKETS, baseline="rbranch", protocol="words", versus=False)
    low, high = scores.intervals["f1"]
    assert str(scores) == (
        f"F1 {scores.f1:.1%} [{low:.1%}, {high:.1%}] under words, on 8 sentences, "
        "where the ceiling is 100.0%"
    )
    assert scores.to_frame().loc["f1"].to_dict() == {"value": scores.f1, "low": low, "high": high}
    selection = select(held, BRACKETS, first=4)
    assert f"held out: F1 {selection.heldout.f1:.1%}" in repr(selection)


def test_the_share_of_split_words():
    source = import_arrays([np.eye(n)[None, None] for n in (5, 3)], ["a b@@ c@@ d", "e f"])
    assert evaluate(source, ["(S a bcd)", "(S e f)"]).split_words == 1 / 4


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda held: attend(torch.nn.Identity(), sentences="a"), "a pair .model, tokeniser."),
        (lambda held: attend((None, "bert"), sentences="a"), "not as .NoneType, str."),
        (lambda held: attend(TRANSLATOR, sentences="a", hardened=True), "needs an output"),
        (lambda held: evaluate(held, BRACKETS[1:]), "8 sentences, but the reference has 7 trees"),
        (lambda held: evaluate(held, [1]), "tree 1: is of type int"),
        (lambda held: evaluate(held, ["(S a) (S b)"]), "tree 1: holds 2 trees"),
        (lambda held: evaluate(held, [nltk.Tree("S", [("a", "DT")])]), "which is no string"),
        (lambda held: evaluate([held, held], BRACKETS), "the same dump was given twice"),
        (lambda held: evaluate([np.eye(2)], BRACKETS), "this is of type ndarray"),
        (lambda held: evaluate(held, BRACKETS, heads="L3"), "unknown head 'L3'; .* L1H1 to L2H2"),
    ],
)
def test_what_is_no_model_tree_or_attention_is_refused(held, use, message):
    with pytest.raises(BalustradeError, match=message):
        use(held)
