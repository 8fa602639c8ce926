"""Scoring any parser's trees, and baselines, with no dump."""

import json

import numpy as np
import pytest

from balustrade import BalustradeError, evaluate, extract, import_arrays, read_trees
from helpers.examples import random_attention, subword_study

REFERENCE = "(S (NP (DT The) (JJ old) (NN dog)) (, ,) (VP (VB saw) (NP (DT a) (NN cat))) (. .))"


def conllu(*sentences):
    """Each sentence is its words and its heads."""

    def row(number, word, head):
        return (
            f"{number}\t{word}\t_\t{'X' if word.isalpha() else 'PUNCT'}\t_\t_\t{head}\tdep\t_\t_\n"
        )

    blocks = (map(row, range(1, 99), words.split(), heads) for words, heads in sentences)
    return "\n".join(map("".join, blocks))


@pytest.mark.parametrize(
    "tree",
    [
        "(X (X The old dog ,) saw (X a (X cat .)))",
        "(X (X The old dog) saw (X a cat))",
        "(X (X (X the old dog)) saw (X a cat))",
        "(X (X The olddog) , saw (X a cat.))",
    ],
)
def test_punctuation_case_and_unary_nodes_do_not_count_under_standard(tree):
    scores = evaluate(trees=[tree], reference=[REFERENCE])
    # A token of two words is a phrase, and here a wrong one.
    precision = 2 / 3 if "olddog" in tree else 1
    assert (scores.protocol.name, scores.precision, scores.recall) == ("standard", precision, 2 / 3)
    assert {part.name: part.score.value for part in scores.by_label()} == {"NP": 1, "VP": 0}


def test_under_words_a_span_need_only_cross_none():
    tree = "(X (X The old) (X dog ,) saw (X a cat) .)"
    scores = evaluate(trees=[tree], reference=[REFERENCE], protocol="words")
    assert (scores.precision, scores.recall) == (2 / 3, 2 / 3)


@pytest.mark.parametrize("protocol", ["standard", "words"])
def test_a_reference_scores_fully_against_itself_and_so_above_the_ceiling(tmp_path, protocol):
    _, reference = subword_study(tmp_path, 1, 1, 20)
    scores = evaluate(trees=reference, reference=reference, protocol=protocol)
    assert scores.f1 == 1
    assert (scores.ceiling < 1) == (protocol == "standard")


@pytest.mark.parametrize("protocol", ["standard", "words"])
@pytest.mark.parametrize("form", ["to_brackets", "to_json"])
def test_what_extract_writes_scores_as_its_dump_does(tmp_path, write, protocol, form):
    dump, reference = subword_study(tmp_path, 2, 2, 20)
    lines = [getattr(tree, form)() for tree in extract(dump, protocol=protocol)]
    path = write("out", "\n".join(lines))
    given = evaluate(trees=path, reference=reference, protocol=protocol, versus=True).summary()
    direct = evaluate(dump, reference, protocol=protocol, versus=True).summary()
    assert "trees:out#" in given["signature"]
    differing = {key for key in direct if given[key] != direct[key]}
    assert differing == {"signature", "split_words"}
    assert given["split_words"] is None


def test_a_baseline_needs_no_dump(tmp_path):
    dump, reference = subword_study(tmp_path, 3, 1, 20)
    alone = evaluate(baseline="rbal", reference=reference)
    direct = evaluate(dump, reference, baseline="rbal", protocol="standard")
    assert (alone.f1, alone.sentences, alone.skipped) == (
        direct.f1,
        direct.sentences,
        direct.skipped,
    )
    assert evaluate(baseline="rbranch", reference=[REFERENCE]).precision == 2 / 4


def test_a_mark_that_the_reference_counts_goes_with_the_word_before_it(caplog):
    reference = "(S (NP (NN Pay)) (VP (VB rose) (NP (CD 5) (NN %)) (IN in) (NN May)) (. .))"
    scores = evaluate(trees=["(X Pay (X (X rose 5) in May))"], reference=[reference])
    assert (scores.precision, scores.recall) == (1 / 2, 1 / 2)
    assert "lacks 1 marks" in caplog.text


def test_a_failed_parse_on_either_side_is_skipped_and_counted(write, caplog):
    trees = write("trees", f"(())\n{REFERENCE}\n{REFERENCE}\n")
    scores = evaluate(trees=trees, reference=[REFERENCE, "(())", REFERENCE])
    assert (scores.sentences, scores.skipped, scores.f1) == (1, 2, 1)
    assert "2 with a failed parse" in caplog.text


SENTENCES = [
    "(S (NP (NN Pay) (PRN (-LRB- -LRB-) (JJ net) (-RRB- -RRB-))) (VP (VB hit) (CD 1,200)) (. .))",
    "(INTJ (UH Oh) (. !))",
    "(S (NP (DT The) (NN rain)) (VB fell))",
    "(S (NP (DT A) (NN boat)) (VB sank))",
]


@pytest.mark.parametrize(
    ("lines", "scored", "note"),
    [
        ([each.lower() for each in SENTENCES], 3, "is in lower case, in 4 of"),
        (["(X (X pay net) (X hit N))", *SENTENCES[1:]], 3, "has its digits masked, in 1 of"),
        (["(X (X Pay net) (X hit 0,000))", *SENTENCES[1:]], 3, "has its digits masked"),
        ([*SENTENCES[:2], "", SENTENCES[3]], 2, "took its blank lines (1) for failed parses"),
        ([*SENTENCES[:3], ""], 2, "took its blank lines (1)"),
        ([SENTENCES[0], *SENTENCES[2:]], 3, "leaves out sentences of one word (1)"),
        ([SENTENCES[0], "", SENTENCES[3]], 2, "leaves out sentences of one word (1)"),
    ],
)
def test_other_parsers_habits_are_scored_with_a_note(write, caplog, lines, scored, note):
    scores = evaluate(trees=write("trees", "\n".join(lines) + "\n"), reference=SENTENCES)
    assert (scores.f1, scores.sentences, scores.skipped) == (1, scored, 4 - scored)
    assert note in caplog.text


def test_a_missing_tree_is_never_guessed_at(write):
    with pytest.raises(BalustradeError, match="tree 3: its words are not the reference's"):
        evaluate(trees=write("trees", "\n".join(SENTENCES[:3])), reference=SENTENCES)


def test_the_parts_of_a_contraction_are_scored_only_if_the_reference_names_them(write, caplog):
    rows = conllu(("il va à le lac", [2, 0, 5, 5, 2])).split("\n")
    rows.insert(2, "3-4\tau" + "\t_" * 8)
    trees = ["(S il (VP va (PP à (NP le lac))))"]
    scores = evaluate(trees=trees, reference=write("reference", "\n".join(rows)))
    assert (scores.precision, scores.recall) == (1 / 2, 1)
    assert "the parts of multiword tokens" in caplog.text
    with pytest.raises(BalustradeError, match=r"It has 'à le' where the reference has 'au'\.$"):
        evaluate(trees=trees, reference=["(S il va (PP au lac))"])


def test_a_skipped_sentence_keeps_its_place_in_conllu(write):
    reference = write("reference", conllu(("a b", [0, 1]), ("c d", [2, 0])))
    trees = write("trees", "# skipped\n\n" + conllu(("c d", [2, 0])))
    scores = evaluate(trees=trees, reference=reference, protocol="dependency")
    assert (scores.sentences, scores.skipped, scores.uas) == (1, 1, 1)


def test_arcs_on_a_worked_example(write):
    reference = write("reference", conllu(("dogs chase cats .", [2, 0, 2, 2])))
    trees = write("trees", conllu(("Dogs chase cats .", [0, 1, 2, 3])))
    scores = evaluate(trees=trees, reference=reference, protocol="dependency")
    assert (scores.uas, scores.uuas) == (1 / 4, 1)
    assert evaluate(baseline="next", reference=reference, protocol="dependency").uas == 1 / 4


def test_extracted_arcs_score_alike_in_memory_and_in_both_formats(write):
    sentences = [("a b c d", [2, 0, 2, 3]), ("e f g", [0, 1, 1]), ("h i j k l", [2, 3, 0, 5, 3])]
    reference = write("reference", conllu(*sentences))
    words, generator = [tree.words for tree in read_trees(reference)], np.random.default_rng(0)
    arrays = [random_attention(generator, 2, len(each), "soft")[None] for each in words]
    attention = import_arrays(arrays, words)
    trees = list(extract(attention, protocol="dependency"))
    direct = evaluate(attention, reference, protocol="dependency")
    assert 0 < direct.uuas < 1
    as_json = write("a", "\n".join(tree.to_json() for tree in trees))
    as_conllu = write("b", "\n".join(tree.to_conllu() for tree in trees))
    for given in iter(trees), as_json, as_conllu:
        scores = evaluate(trees=given, reference=reference, protocol="dependency")
        assert (scores.uas, scores.uuas) == (direct.uas, direct.uuas)


@pytest.mark.parametrize(
    ("heads", "message"), [([2, 1], "cycle"), ([0], "one whole number"), ([0, 3], "has head 3")]
)
def test_heads_that_form_no_tree_are_refused(write, heads, message):
    path = write("trees", json.dumps({"tokens": ["a", "b"], "spans": [], "heads": heads}))
    with pytest.raises(BalustradeError, match=f"trees, line 1: has wrong `heads` .*{message}"):
        evaluate(trees=path, reference=["(X a b)"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trees": [REFERENCE], "protocol": "paper"}, "subwords, which only a dump has"),
        ({"baseline": "lbal", "protocol": "paper"}, "subwords, which only a dump has"),
        ({"trees": [REFERENCE] * 2}, "has 2 trees, but the reference has 1"),
        ({"trees": ["(X The old cat saw a dog)"]}, "tree 1: its words are not the reference's"),
        ({"trees": ["(X The old dog saw a cat)"], "protocol": "words"}, "are not the reference's"),
        ({"trees": [REFERENCE], "protocol": "dependency"}, "tree 1: has no arcs"),
        ({"trees": [REFERENCE], "heads": "L1"}, "there is no dump"),
        ({"trees": [REFERENCE], "baseline": "lbal"}, "leave out the dump and the baseline"),
        ({"trees": ["(())"]}, "no sentence can be scored"),
        ({}, "there is nothing to score"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(BalustradeError, match=message):
        evaluate(reference=[REFERENCE], **options)


def test_arcs_over_other_words_are_refused(write):
    reference = write("reference", conllu(("a bc", [0, 1])))
    trees = write("trees", conllu(("ab c", [0, 1])))
    with pytest.raises(BalustradeError, match="the very same syntactic words"):
        evaluate(trees=trees, reference=reference, protocol="dependency")
