"""`compare` of two dumps, which is by probes on several draws."""

import json
from importlib import import_module

import numpy as np
import pytest

import balustrade
from balustrade import BalustradeError
from balustrade.attention.dump_writer import AttentionInMemory
from balustrade.induction.methods import BALUSTERS
from balustrade.probes.fitter import Fitter
from balustrade.scoring import bootstrap
from balustrade.scoring.significance import changes_over_draws
from balustrade.study.answers import answers
from helpers.commands import command
from helpers.paths import ROOT
from helpers.planted import planted
from helpers.studies import MAIN, TWIN, measure_all, study_of


def remade(attention, places, **origin):
    entries = [(attention.sentence(i), attention.stored(i)) for i in places]
    return AttentionInMemory(entries, attention.origin | origin)


@pytest.fixture(scope="module")
def pair():
    strong, trees = planted(32, strength=1, name="tuned")
    return strong, planted(32, strength=0, name="base")[0], trees


@pytest.fixture(scope="module")
def found(pair):
    return balustrade.compare(*pair, first=6)


def test_two_dumps_are_compared_by_probes_of_arcs_overall_and_by_layer(found):
    summary = found.summary()
    assert [summary[key] for key in ("method", "measure", "names")] == [
        "probe",
        "uas",
        ("tuned", "base"),
    ]
    assert (found.sentences, found.skipped, found.fitted_on, len(found.draws)) == (32, 0, 6, 5)
    assert found.to_frame()["p_value"].lt(0.05).to_dict() == {
        "overall": True,
        "L1": False,
        "L2": True,
    }
    assert found.to_frame().loc["overall", ["low", "high"]].tolist() == [*found.interval]
    assert found.made_differently == {}


def test_each_sentence_is_scored_by_the_probes_that_did_not_see_it(pair, monkeypatch):
    fitted, fit = [], Fitter.probe

    def probe(self, sentences, reference, heads):
        parser = fit(self, sentences, reference, heads)
        fitted.extend([] if heads else [({gold.index for gold in sentences}, parser)])
        return parser

    monkeypatch.setattr(Fitter, "probe", probe)
    attention, _, trees = pair
    found = balustrade.compare(*pair, first=10)
    draws = [draw for draw, _ in fitted]
    assert draws[:3] == draws[3:]
    assert len(set.union(*draws)) == 30
    own = [(draw, [*parser.parse(attention)]) for draw, parser in fitted[:3]]
    right = [
        np.mean(
            [np.equal(made[i].heads, tree.arcs.heads).sum() for draw, made in own if i not in draw]
        )
        for i, tree in enumerate(trees)
    ]
    assert found.a.uas == pytest.approx(sum(right) / sum(len(tree.words) for tree in trees))
    by_label = found.a.summary()["recall_by_label"].values()
    assert sum(each["recall"] * each["spans"] for each in by_label) == pytest.approx(sum(right))


def test_the_treebanks_order_changes_nothing(pair, found):
    order = np.random.default_rng(0).permutation(32).tolist()
    a, b = (remade(each, order) for each in pair[:2])
    again = balustrade.compare(a, b, [pair[2][i] for i in order], first=6)
    assert again.to_frame().equals(found.to_frame())


def test_a_divided_treebank_gives_draws_from_train_and_scores_on_test(pair, write):
    for name, trees in ("a-test", pair[2][:24]), ("b-train", pair[2][24:]):
        folder = write(f"ud/{name}.jsonl", "\n".join(tree.to_json() for tree in trees)).parent
    found = balustrade.compare(*pair[:2], folder)
    assert (found.sentences, found.skipped, found.fitted_on, len(found.draws)) == (24, 0, 2, 4)
    with pytest.raises(BalustradeError, match="no sentence of `train`"):
        balustrade.compare(*(remade(each, range(24), limit=24) for each in pair[:2]), folder)


@pytest.mark.long
def test_fit_compare_and_the_reports_verdict_agree(pair, tmp_path):
    model, twin, trees = pair
    studies = study_of(MAIN, model, trees), study_of(TWIN, twin, trees)
    scores, rows = measure_all(studies, tmp_path, first=10, methods=[BALUSTERS])
    verdict = answers(scores, rows.parsers)[0].summary()
    fitted, compared = balustrade.fit(model, trees, first=10), balustrade.compare(*pair, first=10)
    assert verdict["protocol"] == fitted.summary()["protocol"] == compared.summary()["protocol"]
    assert verdict["score"] == pytest.approx(fitted.heldout.uas)
    low, high = fitted.heldout.intervals["uas"]
    assert low < compared.a.uas < high
    low, high = compared.interval
    assert low < verdict["score"] - verdict["rivals"]["untrained"] < high


def test_what_asks_for_no_probes_gets_none(pair, tmp_path):
    a, b, trees = *(remade(each, range(3)) for each in pair[:2]), pair[2][:3]
    for options in {"probe": False}, {"protocol": "paper"}, {"method": "balusters"}:
        found = balustrade.compare(a, b, trees, **options)
        assert (found.method, found.a.protocol.name) == ("balusters", "paper")
    with pytest.raises(BalustradeError, match="compares two dumps"):
        balustrade.compare(a, trees, trees, probe=True)
    with pytest.raises(BalustradeError, match="3 draws of one sentence"):
        balustrade.compare(a, b, trees, skip=2)
    a.save(tmp_path / "small.h5", hardened=True)
    with pytest.raises(BalustradeError, match="give `--no-probe`"):
        balustrade.compare(tmp_path / "small.h5", b, trees)


def test_the_command_first_says_how_the_dumps_were_made_differently(pair, tmp_path, write):
    origin = {"kind": "pretrained", "name": "bert"}
    remade(pair[0], range(6), **origin, as_written=True, prefix="x").save(tmp_path / "a.h5")
    remade(pair[0], range(6), **origin).save(tmp_path / "b.h5")
    write("trees", "\n".join(tree.to_json() for tree in pair[2][:6]))
    given = "compare", "a.h5", "b.h5", "--reference", "trees"
    caution = (
        "The dumps differ in spacing (A: as written; B: between words), prefix (A: 'x'; B: none)."
    )
    assert command(*given, "-o", "out", cwd=tmp_path).stdout.startswith(caution)
    table = " ".join((tmp_path / "out/changes.md").read_text().split())
    assert table.startswith("**bert (a.h5) minus bert (b.h5).**")
    assert f"{caution} UAS of probes on the attention, on 6 sentences of trees." in table
    assert "3 disjoint draws of 2 trees" in table
    printed = json.loads(command(*given, "--json", cwd=tmp_path).stdout)
    assert [*printed["made_differently"]] == ["spacing", "prefix"]
    assert (printed["difference"], printed["p_value"]) == (0, 1)


@pytest.mark.parametrize(("draws", "layers"), [(3, 1), (5, 1), (5, 6)])
def test_draws_that_differ_by_chance_alone_seldom_give_a_finding(draws, layers):
    """The draws matter as much as the sentences here, so the bootstrap alone is far too sure."""
    generator, ours, bootstraps = np.random.default_rng(draws), [], []
    for _ in range(200):
        scores = generator.normal(size=(100, 1, layers)) / 10
        scores = scores + generator.normal(size=(draws, layers)) / 40
        mean = bootstrap.totals(scores.mean(axis=1)) / 100
        changes = changes_over_draws(["L"] * layers, mean, 0 * mean, scores.mean(axis=0), 100)
        ours.append(any(each.significant for each in changes))
        bootstraps.append(bootstrap.p_value(mean[:, 0]) < 0.05)
    assert np.mean(ours) <= 0.08 < 0.15 < np.mean(bootstraps)


@pytest.mark.long
def test_equally_good_models_seldom_differ_and_a_better_one_does(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    simulated = import_module("benchmarks.calibration").simulated
    assert sum(simulated(tmp_path, seed, 30, 10).p_value < 0.05 for seed in range(13)) <= 1
    assert simulated(tmp_path, 0, 30, 10, lead=3).tested.is_a_lead
