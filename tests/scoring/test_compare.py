"""`compare`: the paired test, and the change by layer and by head."""

import json

import numpy as np
import pandas as pd
import pytest

from balustrade import BalustradeError, compare, evaluate, extract, import_arrays
from balustrade.reporting.differences import changes_figure, changes_table
from balustrade.scoring import bootstrap
from balustrade.scoring.significance import corrected_changes
from balustrade.study.differences import comparison_row
from helpers.commands import command
from helpers.examples import random_attention, subword_study

WORDS = [*"abcdefgh"]
TREE = "(X (X (X a b) (X c d e)) (X f g h))"
REFERENCE = [TREE] * 40


@pytest.fixture(scope="module")
def models():
    """Two models that differ in L2H1 alone, where the first has the reference's phrases."""
    generator = np.random.default_rng(0)
    plain = np.stack([random_attention(generator, 6, 8, "soft") for _ in REFERENCE])
    plain = plain.reshape(-1, 2, 3, 8, 8)
    knowing = plain.copy()
    knowing[:, 1, 0] = np.eye(8)[[0, 0, 2, 2, 2, 5, 5, 5]]
    return [import_arrays(each, [WORDS] * len(each)) for each in (knowing, plain)]


@pytest.fixture(scope="module")
def comparison(models):
    return compare(*models, REFERENCE, protocol="standard", probe=False)


def test_the_one_head_that_differs_is_found_with_its_layer(comparison):
    assert [each.name for each in comparison.by_head if each.significant] == ["L2H1"]
    assert [each.name for each in comparison.by_layer if each.significant] == ["L2"]
    same = comparison.by_head[0].difference
    assert (same.value, same.p_value) == (0, 1)
    assert comparison.interval[0] > 0


def test_each_change_is_what_evaluate_gives_for_those_heads(models, comparison):
    for change in comparison.by_layer + comparison.by_head:
        a, b = (evaluate(m, REFERENCE, heads=change.name, protocol="standard") for m in models)
        assert (change.a, change.b) == pytest.approx((a.f1, b.f1))
        assert change.difference.value == pytest.approx(a.f1 - b.f1)
        assert change.difference.p_value >= a.against(b)["p_value"]
    a, b = (evaluate(each, REFERENCE, protocol="standard") for each in models)
    assert a.against(b).items() <= comparison.summary().items()


def test_arcs_are_compared_by_their_attachment_score(models, write):
    rows = (f"{n + 1}\t{word}\t_\tX\t_\t_\t{n}\tdep\t_\t_\n" for n, word in enumerate(WORDS))
    reference = write("reference", ("".join(rows) + "\n") * len(REFERENCE))
    found = compare(*models, reference, method="spanning", protocol="dependency")
    a, b = (evaluate(each, reference, protocol="dependency", heads="L2H1") for each in models)
    assert found.summary()["measure"] == "uas"
    assert found.summary()["by_head"]["L2H1"]["difference"] == pytest.approx(a.uas - b.uas)


def test_a_dump_does_not_differ_from_its_own_trees(tmp_path):
    dump, reference = subword_study(tmp_path, 1, 2, 40)
    found = compare(dump, extract(dump, protocol="standard"), reference)
    assert (found.a.protocol.name, found.difference, found.p_value) == ("standard", 0, 1)
    assert found.by_head == found.by_layer == []
    with pytest.raises(BalustradeError, match="subwords, which only a dump has"):
        compare(dump, reference, reference, protocol="paper")


def test_other_subwords_get_a_warning_and_another_shape_no_heads(tmp_path, caplog):
    a, reference = subword_study(tmp_path, 1, 2, 30, name="a")
    b, _ = subword_study(tmp_path, 1, 3, 30, name="b")
    found = compare(a, b, reference, probe=False)
    assert (found.a.protocol.name, found.by_head) == ("paper", [])
    assert "different leaves" in caplog.text


def test_sentences_are_paired_by_their_place_and_the_others_are_counted(caplog):
    flat = "(X a b c d e f g h)"
    a, b = ["(())", TREE, flat, TREE], [flat, "(())", flat, flat]
    found = compare(a, b, [TREE] * 4)
    assert (found.sentences, found.skipped, found.difference, found.p_value) == (2, 2, 0.5, 1)
    assert "the 2 sentences that both scored, of 3 and 3" in caplog.text
    assert "no verdict" in caplog.text
    assert compare(a, b, [TREE] * 4, skip=1).difference == 1
    with pytest.raises(BalustradeError, match="no scored sentence in common"):
        compare(a[:2], b[:2], [TREE] * 2)


@pytest.mark.parametrize("sentences", [30, pytest.param(300, marks=pytest.mark.long)])
def test_with_no_true_change_about_one_study_in_twenty_finds_any_of_many_heads(sentences):
    generator, names = np.random.default_rng(sentences), [str(head) for head in range(24)]
    found = []
    for _ in range(300):
        shape = 2, sentences, len(names)
        a, b = (bootstrap.totals(own) / sentences for own in generator.beta(4, 6, shape))
        changes = corrected_changes(names, a, b, sentences)
        found.append(any(each.significant for each in changes))
        apart = [not each.difference.low <= 0 <= each.difference.high for each in changes]
        assert any(apart) == found[-1] or 0.045 < min(c.difference.p_value for c in changes) < 0.055
    assert 0.02 <= np.mean(found) <= 0.08


@pytest.mark.parametrize("sentences", [1, 29])
def test_too_few_sentences_give_no_verdict_on_a_head(sentences):
    a = bootstrap.totals(np.linspace(0.8, 0.9, sentences)[:, None]) / sentences
    (change,) = corrected_changes(["L1H1"], a, a * 0, sentences)
    assert change.difference.p_value == 1
    assert change.difference.low < change.difference.high


def test_the_table_and_the_figure_show_the_comparison(comparison):
    row = comparison_row(comparison, "trees")
    table = changes_table([row])
    assert table.frame["level"].tolist() == ["overall"] + ["layer"] * 2 + ["head"] * 6
    assert table.frame["difference"][0] == pytest.approx(100 * comparison.difference)
    counts = table.cells[["heads", "heads better", "heads worse"]].to_numpy().tolist()
    assert counts == [["overall", "1", "0"], ["L1", "0", "0"], ["L2", "1", "0"]]
    _, layers, heads, _ = changes_figure(row).axes
    drawn = {line.get_label(): line.get_xydata().tolist() for line in layers.lines}
    assert drawn["L2"] == [[100 * comparison.by_layer[1].difference.value, 2]]
    assert heads.lines[0].get_xydata().tolist() == [[1, 2]]
    assert heads.images[0].get_array()[1, 0] == 100 * comparison.by_head[3].difference.value


@pytest.mark.long
def test_the_commands(models, comparison, tmp_path, write):
    for name, model in zip("ab", models, strict=True):
        model.save(tmp_path / name)
    write("reference", "\n".join(REFERENCE))
    kept = write("out/notes.txt", "mine")
    options = "--reference", "reference", "--protocol", "standard"
    done = command("compare", "a", "b", *options, "--no-probe", "-o", "out", cwd=tmp_path)
    assert "1 of 6 heads differ" in done.stdout, done.stderr
    table = pd.read_csv(tmp_path / "out/changes.tsv", sep="\t")
    assert table["difference"][0] == pytest.approx(100 * comparison.difference, abs=1e-3)
    assert kept.read_text() == "mine"
    assert (tmp_path / "out/changes.png").read_bytes().startswith(b"\x89PNG")
    arguments = "compare", "-", "b", *options[:2], "--json"
    printed = json.loads(command(*arguments, cwd=tmp_path, input="\n".join(REFERENCE)).stdout)
    assert (printed["difference"], printed["sentences"]) == (1 - comparison.b.f1, 40)
    done = command("evaluate", "--trees", "reference", *options[:2], "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["f1"] == 1
