"""What makes a test trustworthy: pairing, enough sentences, signatures, ceilings and stability."""

import statistics

import numpy as np
import pytest

from balustrade import BalustradeError, evaluate, fit, select
from balustrade.attention.dump import Dump
from balustrade.attention.dump_writer import AttentionInMemory
from balustrade.induction.protocols import STANDARD
from balustrade.scoring.counts import ScoredSentences, SentenceCounts
from balustrade.scoring.scores import Scores
from balustrade.treebanks.display import format_brackets
from balustrade.treebanks.reading import read_trees
from helpers.examples import all_trees, random_study, random_tree, spans_of, subword_study

FLAT, RIGHT = "(X {} b c d)", "(X {} (X b (X c d)))"


def numbered(tree, count):
    return [tree.format(f"w{number}") for number in range(count)]


def in_memory(dump, places=None, **origin):
    """Return some of a dump's sentences."""
    with Dump(dump) as opened:
        places = range(len(opened)) if places is None else places
        return AttentionInMemory(
            [(opened.sentence(i), opened.attention(i)) for i in places], origin
        )


def test_scores_are_paired_by_sentence_whatever_each_skipped_and_in_any_order(caplog):
    reference = numbered(RIGHT, 42)
    trees = [*numbered(FLAT, 21), *reference[21:]]
    a = evaluate(trees=["(())", *trees[1:]], reference=reference)
    b = evaluate(trees=["(())", *trees[-2::-1]], reference=reference[::-1])
    assert a.f1 != b.f1
    assert a.against(b) == {"difference": 0, "interval": (0, 0), "p_value": 1, "sentences": 40}
    assert "the 40 sentences that both scored, of 41 and 41" in caplog.text


def test_other_sentences_other_reference_trees_and_other_protocols_are_refused():
    scores = evaluate(baseline="lbal", reference=numbered(RIGHT, 3))
    for reference in ["(X ein (X ganz anderer Satz))"], numbered(FLAT, 3):
        with pytest.raises(BalustradeError, match="no sentence and reference tree in common"):
            scores.against(evaluate(baseline="lbal", reference=reference))
    with pytest.raises(BalustradeError, match=r"under standard cannot be compared .* under words"):
        scores.against(evaluate(baseline="lbal", reference=numbered(RIGHT, 3), protocol="words"))


@pytest.mark.parametrize("count", [1, 29, 30])
def test_a_verdict_needs_thirty_sentences(count, caplog):
    reference = numbered(RIGHT, count)
    best = evaluate(trees=reference, reference=reference)
    test = best.against(evaluate(baseline="lbranch", reference=reference))
    assert (test["difference"], test["p_value"]) == (1, 1 if count < 30 else 1 / 1001)
    assert ("no verdict" in caplog.text) == (count < 30)
    assert (test["interval"] == (-1, 1)) == (count == 1)
    versus = evaluate(trees=reference, reference=reference, versus=True).versus
    assert ("lbranch" in versus["beats"]) == (count == 30)


def simulated_scores(generator, spans, chances):
    """Return the scores of a parser that finds each of a sentence's spans with some chance."""
    counts = np.zeros((len(spans), len(SentenceCounts._fields)), np.int32)
    right = generator.binomial(spans, chances)
    counts[:, :4] = np.column_stack([spans + 3, right, spans, right])
    scored = ScoredSentences([*map(str, range(len(spans)))])
    return Scores(STANDARD, counts, scored, np.empty(0, bool), "")


def rejections(sentences, studies, lead=0.0):
    generator, rejected = np.random.default_rng(sentences), 0
    for _ in range(studies):
        spans, chances = (
            generator.integers(1, 25, sentences),
            generator.uniform(0.2, 0.8, sentences),
        )
        a, b = (simulated_scores(generator, spans, chances + own) for own in (lead, 0))
        rejected += a.against(b)["p_value"] < 0.05
    return rejected / studies


@pytest.mark.parametrize(
    ("sentences", "studies"), [(30, 1000), pytest.param(1000, 1000, marks=pytest.mark.long)]
)
def test_with_no_true_difference_about_one_test_in_twenty_rejects(sentences, studies):
    assert 0.025 <= rejections(sentences, studies) <= 0.08


def test_a_true_difference_is_found():
    assert rejections(1000, 20, lead=0.04) == 1


def test_a_signature_tells_a_model_from_its_twin_and_from_other_weights(tmp_path):
    dump, reference = subword_study(tmp_path, 0, 1, 3)
    origins = [{}, {"untrained": 1}, {"weights": "0a"}, {"weights": "0b"}]
    models = [in_memory(dump, name="small", **origin) for origin in origins]
    signatures = {evaluate(model, reference).signature for model in models}
    assert len(signatures) == len(origins)
    assert all("|model:small" in each for each in signatures)


@pytest.mark.parametrize("protocol", ["standard", "words"])
def test_the_ceiling_is_the_score_of_the_best_of_all_binary_trees(protocol):
    generator, words = np.random.default_rng(0), [*"ab,cde"]
    phrases = ([(*span, "X") for span in spans_of(tree)] for tree in all_trees(0, 5))
    candidates = [format_brackets(words, [p for p in own if p[0] < p[1]]) for own in phrases]
    ceilings = set()
    for step in 1, 2, 2, 3, 9:
        spans = random_tree(generator, 0, 5)[::step]
        reference = [format_brackets(words, [(*span, "X") for span in spans])]
        scores = [evaluate(trees=[t], reference=reference, protocol=protocol) for t in candidates]
        assert scores[0].ceiling == pytest.approx(max(each.f1 for each in scores))
        ceilings.add(scores[0].ceiling)
    assert len(ceilings) > 1


def test_a_sentence_with_two_roots_lowers_the_ceiling_for_arcs(write):
    rows = (f"{n}\tw\t_\tX\t_\t_\t{head}\tdep\t_\t_\n" for n, head in enumerate([0, 1, 0, 3], 1))
    reference = write("reference", "".join(rows))
    assert evaluate(baseline="next", reference=reference, protocol="dependency").ceiling == 3 / 4


def test_skip_leaves_out_just_the_sentences_that_chose_the_heads(tmp_path):
    dump, reference = subword_study(tmp_path, 0, 3, 30)
    selection = select(dump, reference, first=10, protocol="standard")
    scores = evaluate(dump, reference, heads=[*selection.heads], protocol="standard", skip=10)
    assert (scores.f1, scores.signature) == (selection.heldout.f1, selection.heldout.signature)
    assert (scores.left_out, scores.sentences + scores.skipped) == (10, 20)
    with pytest.raises(BalustradeError, match="leaves none of the 30 sentences"):
        evaluate(dump, reference, skip=30)


def test_pooled_dumps_say_so(tmp_path):
    a, reference = subword_study(tmp_path, 0, 1, 5, name="a")
    b, _ = subword_study(tmp_path, 0, 1, 5, name="b")
    assert evaluate([a, b], reference, protocol="words").summary()["pooled"] == [str(a), str(b)]
    assert "pooled" not in evaluate(a, reference).summary()


def test_each_repeat_is_a_selection_on_a_seeded_draw(tmp_path):
    dump, path, *_ = random_study(tmp_path, 0, 2, 2, 24, "soft")
    trees, generator = list(read_trees(path)), np.random.default_rng(5)
    by_hand = []
    for _ in range(3):
        order = generator.permutation(24).tolist()
        order = sorted(order[:8]) + order[8:]
        by_hand.append(select(in_memory(dump, order), [trees[i] for i in order], first=8))
    selection = select(dump, path, first=8, repeats=3, seed=5)
    found, scores = selection.summary()["stability"], [each.heldout.f1 for each in by_hand]
    assert found["scores"] == pytest.approx(scores)
    assert found["standard_deviation"] == pytest.approx(statistics.stdev(scores))
    assert found["range"] == pytest.approx((min(scores), max(scores)))
    chosen = [head for each in by_hand for head in each.heads]
    assert found["chosen"] == {head: chosen.count(head) for head in chosen}
    assert selection.heads == select(dump, path, first=8).heads
    assert select(dump, path, first=8, repeats=3, seed=6).stability.scores != found["scores"]


def test_each_repeat_of_a_fit_is_a_fit_on_a_seeded_draw(tmp_path):
    dump, path = subword_study(tmp_path, 0, 2, 16, words=(4, 8))
    trees, order = list(read_trees(path)), np.random.default_rng(1).permutation(16).tolist()
    order = sorted(order[:8]) + order[8:]
    by_hand = fit(in_memory(dump, order), [trees[i] for i in order], first=8)
    stability = fit(dump, path, first=8, repeats=2).stability
    assert stability.scores[0] == pytest.approx(by_hand.heldout.f1)
    assert stability.chosen == {"L1H1": 2, "L1H2": 2}


@pytest.mark.parametrize(
    ("options", "message"),
    [({"repeats": 1}, "a spread needs 2"), ({"repeats": 2, "first": 5}, "sentences to leave out")],
)
def test_repeats_that_can_give_no_spread_are_refused(tmp_path, options, message):
    with pytest.raises(BalustradeError, match=message):
        select(*subword_study(tmp_path, 0, 2, 5), **options)
