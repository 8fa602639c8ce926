import numpy as np
import pytest
from examples import KINDS, random_study, random_tree

from balustrade import BalustradeError, evaluate, select
from balustrade.induction.equations import extract_tree
from balustrade.scoring.bleu import bleu
from balustrade.scoring.crossing import Scores, consistent
from balustrade.scoring.gains import selection_gains


def test_precision_and_recall_on_a_worked_example():
    # (((a b) c) (d e)) against (a (b c d) e): all but the roots cross.
    scores = Scores.of([(0, 1), (0, 2), (3, 4), (0, 4)], [(1, 3), (0, 4)])
    assert (scores.precision, scores.recall) == (1 / 4, 1 / 2)
    assert scores.f1 == pytest.approx(1 / 3)


def test_totals_are_over_spans_and_not_over_sentences():
    total = Scores.total([Scores(1, 1, 1, 1, 1), Scores(9, 0, 4, 1, 1)])
    assert (total.precision, total.recall, total.sentences) == (0.1, 0.4, 2)


def right(span, tree):
    """Eq. 5 as the paper has it, on sets."""
    e = set(range(span[0], span[1] + 1))
    return all(not p & e or p <= e or e <= p for p in (set(range(a, b + 1)) for a, b in tree))


def test_consistency_equals_the_definition_on_sets():
    generator = np.random.default_rng(0)
    spans = [(first, last) for first in range(9) for last in range(first, 9)]
    for _ in range(20):
        tree = random_tree(generator, 0, 8)[::2]
        assert consistent(spans, tree).tolist() == [right(span, tree) for span in spans]


def plain_search(matrices, parses, direction):
    """The greedy search, building every candidate's trees from the plain equations."""

    def score(heads):
        trees = (extract_tree(each[sorted(heads)], each.shape[-1]) for each in matrices)
        return sum(right(s, parse) for t, parse in zip(trees, parses, strict=True) for s in t)

    everything = list(range(len(matrices[0])))
    if direction == "add":
        path = [[]]
        while len(path[-1]) < len(everything):
            path.append(max(([*path[-1], h] for h in everything if h not in path[-1]), key=score))
        path = path[1:]
    else:
        path = [everything]
        while len(path[-1]) > 1:
            path.append(max(([k for k in path[-1] if k != h] for h in path[-1]), key=score))
    return max(sorted(path, key=len), key=score)


@pytest.mark.parametrize("direction", ["add", "remove"])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("layers", "heads", "sentences"), [(1, 1, 4), (2, 4, 12), (2, 17, 2)])
def test_selection_equals_a_plain_search(tmp_path, direction, kind, layers, heads, sentences):
    dump, trees, matrices, parses = random_study(tmp_path, 3, layers, heads, sentences, kind)
    names = [
        f"L{h // heads + 1}H{h % heads + 1}" for h in plain_search(matrices, parses, direction)
    ]
    selection = select(dump, trees, direction=direction)
    assert selection.heads == names
    assert selection.selected_on == evaluate(dump, trees, heads=names)
    assert selection.heldout is None


def test_held_out_sentences_take_no_part_in_the_selection(tmp_path):
    dump, trees, matrices, parses = random_study(tmp_path, 5, 1, 6, 20, "soft")
    chosen = plain_search(matrices[:8], parses[:8], "add")
    selection = select(dump, trees, first=8)
    assert selection.heads == [f"L1H{head + 1}" for head in chosen]
    assert selection.heldout == Scores.total(
        Scores.of(extract_tree(each[chosen], each.shape[-1]), parse)
        for each, parse in zip(matrices[8:], parses[8:], strict=True)
    )
    assert max(precision for _, precision in selection.curve) == selection.precision

    gains = selection_gains(dump, trees, "add", 8, 256, False)
    assert gains["overall"]["all_heads"] == evaluate(dump, trees).summary()
    assert gains["overall"]["selected"] == evaluate(dump, trees, heads=selection.heads).summary()
    assert gains["heldout"]["all_heads"]["sentences"] == 12


def test_failed_parses_and_long_sentences_are_skipped_and_counted(tmp_path):
    dump, trees, matrices, _ = random_study(tmp_path, 1, 1, 2, 10, "soft")
    trees.write_text("\n".join(["(())", *trees.read_text().splitlines()[1:]]))
    short = sum(each.shape[-1] <= 5 for each in matrices[1:])
    scores = evaluate(dump, trees, max_length=5)
    assert 0 < short < 9
    assert (scores.sentences, scores.skipped) == (short, 10 - short)


def test_unequal_numbers_of_trees_and_sentences_are_refused(tmp_path):
    dump, trees, *_ = random_study(tmp_path, 1, 1, 2, 10, "soft")
    trees.write_text(trees.read_text() + "\n(S one more)")
    with pytest.raises(BalustradeError, match=r"10 sentences, but .* 11 trees"):
        evaluate(dump, trees)


def test_bleu_detokenises_a_tokenised_corpus_and_scores_a_copy():
    scores = bleu(
        ["We don't know the Union's plan."],
        ["We do n't know the Union 's plan ."],
        ["Wir kennen den Plan nicht"],
        ("de", "en"),
        tokenised=True,
    )
    assert scores["bleu"] == pytest.approx(100)
    assert scores["copy_bleu"] == 0
    assert "tok:13a" in scores["signature"]


def test_bleu_refuses_unequal_line_counts():
    with pytest.raises(BalustradeError, match=r"1 translations .* 2 references"):
        bleu(["a"], ["a", "b"], ["c", "d"], ("de", "en"), tokenised=False)
