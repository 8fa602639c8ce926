import nltk
import numpy as np
import pytest
from PYEVALB import parser, scorer

from balustrade import BalustradeError, evaluate, extract, import_arrays
from balustrade.attention.dump import Dump
from balustrade.induction.equations import consistent
from helpers.examples import random_study, random_tree, subword_study


def right(span, tree):
    """Eq. 5 as the paper has it, on sets."""
    e = set(range(span[0], span[1] + 1))
    return all(not p & e or p <= e or e <= p for p in (set(range(a, b + 1)) for a, b in tree))


def test_consistency_equals_the_definition_on_sets():
    tree = random_tree(np.random.default_rng(0), 0, 11)[::2]
    spans = [(first, last) for first in range(12) for last in range(first, 12)]
    assert [consistent(span, tree) for span in spans] == [right(span, tree) for span in spans]


def test_the_papers_scores_are_over_all_spans_by_that_definition(tmp_path):
    dump, reference, _, parses = random_study(tmp_path, 2, 1, 3, 40, "soft")
    pairs = [(tree.spans, parse) for tree, parse in zip(extract(dump), parses, strict=True)]
    scores = evaluate(dump, reference)
    assert scores.precision == np.mean([right(s, parse) for tree, parse in pairs for s in tree])
    assert scores.recall == np.mean([right(s, tree) for tree, parse in pairs for s in parse])


@pytest.fixture
def worked(tmp_path, write):
    """The second sentence has two words without its punctuation, and the third has one."""
    tokens = ["the c@@ at , sat down .", "go home !", "yes ."]
    trees = """(S (NP (DT the) (NN cat)) (, ,) (VP (VBD sat) (RP down)) (. .))
               (S (VP (VB go) (NN home)) (. !)) (S (UH yes) (. .))"""
    sizes = [len(line.split()) + 1 for line in tokens]
    import_arrays([np.eye(size)[None, None] for size in sizes], tokens, tmp_path / "dump.h5")
    return tmp_path / "dump.h5", write("trees", trees)


def test_the_three_protocols_on_a_worked_example(worked):
    def scores(protocol, baseline="rbranch"):
        found = evaluate(*worked, protocol=protocol, baseline=baseline)
        return pytest.approx((found.precision, found.recall, found.sentences, found.skipped))

    # Right are 4 of 7 spans, 2 of 3 and 2 of 2; found are 2 of 5, 2 of 3 and 2 of 2.
    assert scores("paper") == (8 / 12, 6 / 10, 3, 0)
    # Keeping c- at whole drops a wrong span and finds the word.
    assert scores("paper", "words+rbranch") == (9 / 12, 7 / 10, 3, 0)
    # (cat ... .) crosses NP and (down .) crosses VP; (home !) crosses VP.
    assert scores("words") == (2 / 5, 0 / 3, 3, 0)
    # (cat sat down) is wrong, and (sat down) is the VP.
    assert scores("standard") == (1 / 2, 1 / 2, 2, 1)


def test_standard_is_a_mean_over_sentences_with_labels_and_lengths(worked):
    summary = evaluate(*worked, protocol="standard", baseline="rbranch").summary()
    assert (summary["f1"], summary["corpus_f1"]) == ((1 / 2 + 1) / 2, 1 / 2)
    assert {label: each["recall"] for label, each in summary["recall_by_label"].items()} == {
        "NP": 0,
        "VP": 1,
    }
    assert summary["f1_by_length"]["1-10"]["sentences"] == 2
    assert (summary["right_branching"], summary["reference_right_branching"]) == (1, 1 / 2)


def test_a_sentence_where_only_one_tree_has_spans_scores_nothing(tmp_path, write):
    import_arrays([np.eye(3)[None, None]], ["a b c"], tmp_path / "dump.h5")
    assert evaluate(tmp_path / "dump.h5", write("trees", "(S a b c)"), protocol="standard").f1 == 0


def test_standard_agrees_with_pyevalb(tmp_path):
    dump, reference = subword_study(tmp_path, 4, 3, 60, words=(2, 20))

    def plain(line):
        """Unlabelled, without punctuation or unary nodes, and with a tag on each word."""

        def write(node):
            if isinstance(node, str):
                return "" if node == "," else f"(T {node})"
            children = [text for text in map(write, node) if text]
            return f"(X {' '.join(children)})" if len(children) > 1 else "".join(children)

        return parser.create_from_bracket_string(write(nltk.Tree.fromstring(line)))

    ours = (tree.to_brackets() for tree in extract(dump, protocol="standard", method="chart"))
    pairs = zip(reference.read_text().splitlines(), ours, strict=True)
    results = [scorer.Scorer().score_trees(plain(gold), plain(test)) for gold, test in pairs]
    # It counts each sentence's root.
    matched, gold, test = (
        sum(getattr(result, f"{name}_brackets") - 1 for result in results)
        for name in ("matched", "gold", "test")
    )
    scores = evaluate(dump, reference, protocol="standard", method="chart")
    assert matched > 10
    assert scores.corpus_f1 == pytest.approx(2 * matched / (gold + test))


@pytest.mark.parametrize("protocol", ["words", "standard"])
@pytest.mark.parametrize("method", ["balusters", "chart"])
def test_merging_sums_columns_averages_rows_and_renormalises(tmp_path, protocol, method):
    dump, _ = subword_study(tmp_path, 1, 3, 20, words=(2, 12))
    merged, tokens = [], []
    with Dump(dump) as opened:
        for index in range(len(opened)):
            sentence = opened.sentence(index)
            kept = [
                i for i, word in enumerate(sentence.words) if protocol == "words" or word != ","
            ]
            belongs = np.array(
                [[word == each for word in sentence.word_of] for each in kept], float
            )
            matrices = belongs / belongs.sum(1, keepdims=True) @ opened.attention(index) @ belongs.T
            merged.append(matrices / matrices.sum(-1, keepdims=True))
            tokens.append([sentence.words[each] for each in kept])
    import_arrays(merged, tokens, tmp_path / "merged.h5")
    expected = list(extract(tmp_path / "merged.h5", method=method))
    assert list(extract(dump, method=method, protocol=protocol)) == expected


def test_an_interval_is_as_wide_as_the_standard_error_says(tmp_path, write):
    # Right-branching scores 1 on a third of these, and 0 on the others.
    import_arrays([np.eye(3)[None, None]] * 300, ["a b c"] * 300, tmp_path / "dump.h5")
    trees = write("trees", "(S a (X b c)) (S (X a b) c) (S (X a b) c)" * 100)
    scores = evaluate(
        tmp_path / "dump.h5", trees, protocol="standard", baseline="rbranch", versus=True
    )
    margin = 1.96 * (1 / 3 * 2 / 3 / 300) ** 0.5
    assert scores.intervals["f1"] == pytest.approx((1 / 3 - margin, 1 / 3 + margin), abs=0.007)
    assert (scores.versus["baseline"], scores.versus["beats"]) == ("lbal", [])
    assert scores.versus["difference"] == pytest.approx(-1 / 3)
    assert scores.versus["interval"] == pytest.approx(
        (-1 / 3 - 2 * margin, -1 / 3 + 2 * margin), abs=0.014
    )
    assert scores.versus["p_value"] < 0.002


@pytest.mark.long
def test_the_paired_test_finds_no_difference_between_equals_and_rarely_between_random_heads(
    tmp_path,
):
    files = subword_study(tmp_path, 0, 60, 80, words=(4, 12))
    scores = [
        evaluate(*files, heads=f"L1H{head + 1}", method="chart", threads=1) for head in range(60)
    ]
    assert scores[0].against(scores[0])["p_value"] == 1
    values = [a.against(b)["p_value"] for a, b in zip(scores[::2], scores[1::2], strict=True)]
    assert sum(value < 0.05 for value in values) <= 4
    assert 0.35 < np.mean(values) < 0.65


def test_the_controls(tmp_path, write):
    files = subword_study(tmp_path, 0, 4, 30)
    for protocol in "paper", "standard":
        plain, mirrored, random = (
            evaluate(*files, method="vote", protocol=protocol, control=control).counts.tolist()
            for control in (None, "mirrored", "random")
        )
        assert plain == mirrored != random
    # On a diagonal every split is tied, and the paper's method leans left.
    import_arrays([np.eye(3)[None, None]], ["a b c"], tmp_path / "tied.h5")
    files = tmp_path / "tied.h5", write("trees", "(S (X a b) c)")
    assert [evaluate(*files, control=each).precision for each in (None, "mirrored")] == [1, 0.5]


def test_the_signature_changes_with_all_that_changes_a_score(tmp_path):
    dump, trees = subword_study(tmp_path, 0, 12, 10)
    many = [f"L1H{head}" for head in range(1, 12)]
    changes = [
        {},
        {"method": "chart"},
        {"protocol": "words"},
        {"max_length": 9},
        {"control": "random"},
    ]
    changes += [{"heads": heads} for heads in ("L1H2", many[:-1], many[1:])] + [
        {"layer_means": True}
    ]
    assert len({evaluate(dump, trees, **each).signature for each in changes}) == len(changes)


def test_threads_change_no_score(tmp_path):
    files = subword_study(tmp_path, 0, 2, 150)
    assert evaluate(*files, threads=1).summary() == evaluate(*files, threads=3).summary()


def test_failed_parses_and_long_sentences_are_skipped_and_counted(tmp_path):
    dump, trees, matrices, _ = random_study(tmp_path, 1, 1, 2, 10, "soft")
    trees.write_text("\n".join(["(())", *trees.read_text().splitlines()[1:]]))
    short = sum(each.shape[-1] <= 5 for each in matrices[1:])
    scores = evaluate(dump, trees, max_length=5)
    assert 0 < short < 9
    assert (scores.sentences, scores.skipped) == (short, 10 - short)


@pytest.mark.parametrize("place", ["{}\n(S one more)", "(S one more)\n{}"])
def test_unequal_numbers_of_trees_and_sentences_are_refused(tmp_path, place):
    dump, trees, *_ = random_study(tmp_path, 1, 1, 2, 10, "soft")
    trees.write_text(place.format(trees.read_text()))
    with pytest.raises(BalustradeError, match=r"10 sentences, but .* 11 trees"):
        evaluate(dump, trees)
