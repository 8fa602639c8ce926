import shutil

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from balustrade import BalustradeError, read_trees
from balustrade.treebanks.alignment import align_words, subword_phrases
from balustrade.treebanks.brackets import read_brackets
from balustrade.treebanks.reading import Treebank
from balustrade.treebanks.reference import Reference
from helpers.examples import random_tree

CAT = Reference(["the", "cat", "sat", "down"], [(0, 1, "NP"), (0, 3, "S"), (2, 3, "VP")])
TREE = "(S (NP (DT the) (NN cat)) (VP (VBD sat) (RP down)))"


@pytest.fixture
def read(write):
    return lambda text: list(read_trees(write("trees", text)))


def conll(*rows):
    """Rows of `ID|FORM|HEAD`, as a sentence with all ten columns."""
    lines = ("{}\t{}\t_\t_\t_\t_\t{}\tdep\t_\t_\n".format(*row.split("|")) for row in rows)
    return "".join(lines) + "\n"


def unlabelled(reference):
    return sorted({span[:2] for span in reference.spans})


@pytest.mark.parametrize(
    "text",
    [
        TREE,
        f"( {TREE} )",
        f"({TREE})",
        f"(ROOT {TREE})",
        f"(TOP\n  {TREE}\n)",
        f"(VROOT {TREE})",
        TREE.replace(" (", "\n("),
        "(S (NP the cat) (VP sat down))",
        "(S (NP-SBJ-1 the cat) (VP=2 sat (S (NP (-NONE- *-1))) (NP *PRO*-1) down))",
        f"( (CODE <p>))\n# a comment\n( (CODE <s>) {TREE})",
    ],
)
@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_every_layout_gives_the_same_trees(read, text, between):
    assert read(text + between + text) == [CAT, CAT]


def test_the_model_reads_the_real_characters(read):
    (tree,) = read(r"(S `` -LRB- 1\/2 a-RCB-b a_b '')")
    assert tree.words == ['"', "(", "1/2", "a}b", "a_b", '"']


def test_french_compounds_become_words_that_form_a_span(read):
    (tree,) = read("( (SENT (ADV à_peu_près) (V fini)))")
    assert tree == Reference(["à", "peu", "près", "fini"], [(0, 2, "ADV"), (0, 3, "SENT")])


def test_a_failed_parse_keeps_its_place(read):
    assert read(f"(())\n{TREE}") == [Reference([], []), CAT]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{TREE}\n{TREE})\n{TREE}", "line 2: a closing bracket too many"),
        (f"{TREE}\n{TREE[:-1]}\n{TREE}", "line 2: .* lacks a"),
        (f"( {TREE}\n( {TREE}))", "line 1: .* lacks a"),
        ("\nplain text", "line 2: .* starts no"),
        ("\n", "holds no trees"),
        (conll("1|a|2", "2|b|1"), "line 1: the heads form a cycle"),
        (conll("1|a|0", "2|b|7"), "word 2 has head 7"),
        (conll("1|a|0", "2|b|_"), "line 2: the head '_'"),
        (conll("1|a|0", "1|b|0"), "line 2: expected word 2"),
        ("1\ta\t0\n", "line 1: expected CoNLL's 10 columns"),
        (conll("1-3|ab|_", "1|a|0", "2|b|1"), "reaches to word 3"),
        ('{"words": ["a", "b", "c"], "spans": [[0, 1, "A"], [1, 2, "B"]]}', "crosses another"),
        ('{"words": ["\\ud800"], "spans": []}', "line 1: expected an object"),
        ('{"words": ["a"], "spans": [[0, 1, "S"]]}', "line 1: expected an object"),
    ],
)
def test_a_broken_file_is_refused_at_its_line(read, text, message):
    with pytest.raises(BalustradeError, match=message):
        read(text)


def test_a_file_a_folder_a_glob_and_an_archive_are_read_alike(write, tmp_path):
    write("bank/2.mrg", "(S b b)")
    write("bank/1.mrg", TREE)
    write("bank/README.txt", "About these trees")
    expected = list(read_trees(write("one [1].mrg", f"{TREE}\n(S b b)")))
    archives = [
        shutil.make_archive(tmp_path / "a", kind, tmp_path, "bank") for kind in ("xztar", "zip")
    ]
    for path in tmp_path / "bank", tmp_path / "bank/*.mrg", *archives:
        assert list(read_trees(path)) == expected


def test_a_dependency_tree_gives_each_contiguous_yield(write):
    # "on it" depends on "hearing" across "is", so the yield of "hearing" has a gap.
    path = write("trees", conll("1|a|2", "2|hearing|3", "3|is|0", "4|on|5", "5|it|2"))
    treebank = Treebank(path)
    assert unlabelled(next(iter(treebank))) == [(0, 4), (3, 4)]
    assert treebank.kind == "projected"


def test_conllu_gives_surface_forms(read):
    rows = "1|prix|0", "2-3|du|_", "2|de|4", "3|le|4", "3.1|ghost|_", "4|pain|1", "5|10 000|1"
    (tree,) = read("# text = prix du pain 10 000\n" + conll(*rows))
    assert tree.words == ["prix", "du", "pain", "10 000"]
    assert unlabelled(tree) == [(0, 3), (1, 2)]


def test_a_deep_tree_overflows_no_stack(read):
    assert len(read("(S a " * 5000 + "b" + ")" * 5000)[0].spans) == 5000


@given(
    st.lists(
        st.text('ab(){}[]é<%/*"_#\\\xa0', min_size=1).filter(str.strip), min_size=1, max_size=12
    ),
    st.integers(0, 99),
)
@example(["a", "a", "a", "a\xa0a", "a\xa0a", "a", "a", "a", "a\xa0a", "a"], 52)
def test_trees_survive_writing_and_reading(words, seed):
    spans = random_tree(np.random.default_rng(seed), 0, len(words) - 1)[::2]
    tree = Reference.of(words, [(*span, label) for span in spans for label in ("S", "VP")])
    assert list(read_brackets([tree.to_brackets()], "tree")) == [tree]


@pytest.mark.parametrize(
    ("text", "words"),
    [("( ((SENT a b) c_d))", ["a", "b", "c", "d"]), ("(SENT} a_b c)", ["a_b", "c"])],
)
def test_what_fuzzing_found_reads_the_same_once_written(read, text, words):
    (tree,) = read(text)
    assert tree.words == read(tree.to_brackets())[0].words == words


def test_written_trees_have_penns_escapes_again(read):
    text = r"(S `` (NP -LRB- 1\/2 a-RCB-b) \*T\*-1 '')"
    assert read(text)[0].to_brackets() == text


@pytest.mark.parametrize(
    ("text", "punctuation"),
    [
        ("(S ($ $) (CD 5) (NN %) (, ,) (PRP$ its) (HYPH -) (-LRB- -LRB-))", {0, 3, 6}),
        ("(S (NP $ 5 %) , its)", {2, 3}),
        ("(X (X a) (X .))", {1}),
        ("(SENT (NC a_b) (PONCT .))", {2}),
        ("1\t%\t_\tSYM\tNN\t_\t0\troot\t_\t_\n2\t!\t_\tPUNCT\t_\t_\t1\tpunct\t_\t_", {1}),
    ],
)
def test_punctuation_is_told_by_tags_or_else_by_characters(read, text, punctuation):
    (tree,) = read(text)
    assert tree.punctuation == read(tree.to_json())[0].punctuation == punctuation


def test_words_are_phrases_and_eos_is_part_of_the_last_word():
    # the c- a- t sat down EOS
    spans = {phrase[:2] for phrase in subword_phrases(CAT, [0, 1, 1, 1, 2, 3, 3])}
    assert spans == {(0, 6), (0, 3), (1, 3), (4, 6), (5, 6)}


def test_other_token_boundaries_are_aligned_by_characters(read):
    (tree,) = read("(S (NP well-known café) (VP do n't (NP -LRB- x)))")
    aligned = align_words(tree, ["well", "-", "known", "cafe\u0301", "don't", "-LRB-", "x"])
    assert unlabelled(aligned) == [(0, 2), (0, 3), (0, 6), (4, 6), (5, 6)]


def test_other_words_are_refused_with_both_sentences():
    with pytest.raises(BalustradeError, match="tree: the cat sat down\n  dump: the dog sat down"):
        align_words(CAT, ["the", "dog", "sat", "down"])


def test_the_size_of_a_treebank_is_told_once(write, caplog):
    caplog.set_level("INFO", "balustrade.sizes")
    treebank = Treebank(write("trees", "(S a b)\n(())\n(S c d e)\n"))
    assert list(treebank) == list(treebank)
    next(iter(treebank))
    told = [message.partition(": ")[2] for message in caplog.messages]
    assert told == ["found 3 trees and 5 words", "read the first 1 tree and 2 words"]
