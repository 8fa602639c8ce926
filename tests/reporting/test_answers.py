"""What counts as a win, and how the answer is put."""

import re
from dataclasses import replace

import numpy as np
import pytest

import balustrade
from balustrade.induction.protocols import PAPER, STANDARD, WORDS
from balustrade.reporting.answers import (
    answer_figures,
    answers_table,
    constructions_table,
    probe_layers_table,
    verdicts_table,
)
from balustrade.reporting.fitted import (
    fitted_figures,
    parsers_table,
    relations_table,
    transfer_table,
)
from balustrade.reporting.methods import scores_table
from balustrade.reporting.summary import Outcome, summarise
from balustrade.study.answers import findings, verdicts_by_language
from balustrade.study.fitted import FittedRows, FittingSettings, carry_over, fit_system
from balustrade.study.leads import MethodLeads
from balustrade.study.rivals import RIVALS
from helpers.planted import ARC_HEAD, PHRASE_HEAD, planted
from helpers.studies import CONTEXT_FREE, MAIN, TWIN, measure_all, study_of


def study(system, strength, count=70):
    return study_of(system, *planted(count, strength=strength, name=system.name))


def measure(folder, strength, twins_strength=0, count=70, words_strength=0):
    strengths = {TWIN: twins_strength, MAIN: strength, CONTEXT_FREE: words_strength}
    studies = [study(each, own, count) for each, own in strengths.items() if own is not None]
    return measure_all(studies, folder)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("parsers")


@pytest.fixture(scope="module")
def measured(folder):
    return measure(folder, strength=3)


def summary(scores, rows):
    outcome = Outcome(findings(scores, rows.parsers, rows.probes))
    return " ".join(" ".join(summarise(outcome)).split())


def test_planted_syntax_is_beyond_words_with_its_margin_and_interval(measured):
    scores, rows = measured
    readings = answers_table(scores, rows.parsers).frame
    assert [*readings["reading"]] == ["the paper's method", *["no trees", "probe"] * 2]
    assert {*readings["tests"]} == {5}
    arcs, said = readings.iloc[-1], summary(scores, rows)
    assert said.startswith("- **model's attention on English holds syntax beyond what the words")
    lead = f"{arcs.margin:.1f} points [{arcs.margin_low:.1f}, {arcs.margin_high:.1f}]"
    assert f"A probe on it scores {arcs.score:.1f} UAS, which is {lead} above" in said
    assert "fitted on 30 sentences, and scored on 40 others" in said
    assert "can also be found without supervision: " in said
    verdict = verdicts_by_language(findings(scores, rows.parsers, rows.probes))["en"]["model"]
    assert (verdict["verdict"], verdict["protocol"]) == ("beyond-words", "dependency")
    assert [*verdict["rivals"]] == ["baseline", *RIVALS]
    assert 100 * verdict["margin"] == pytest.approx(arcs.margin)


@pytest.mark.long
def test_what_the_words_give_alone_is_only_present(tmp_path):
    scores, rows = measure(tmp_path, strength=3, words_strength=4)
    said = summary(scores, rows)
    assert "holds syntax, but its words alone may explain it" in said
    assert "To rule out the words" in said
    probe = answers_table(scores, rows.parsers).frame.iloc[-1]
    assert (probe.rival, probe.wins) == ("context-free", False)


def test_a_missing_twin_is_named_and_is_never_beyond_words(measured):
    scores, rows = measured
    kept = [[r for r in each if r.system != CONTEXT_FREE] for each in (scores, rows.parsers)]
    line = verdicts_table(*kept).frame.iloc[0]
    assert (line.verdict, line.isna().context_free) == ("present", True)
    probes = [row for row in rows.probes if row.system != CONTEXT_FREE]
    assert probe_layers_table(probes).frame["lead"].isna().all()
    said = summary(kept[0], FittedRows(parsers=kept[1], probes=probes))
    assert "One rival is missing: the model has no context-free twin" in said
    assert len([*answer_figures(findings(*kept, probes))]) == 4


@pytest.mark.long
def test_several_seeds_give_their_range_and_the_weakest_verdict(tmp_path):
    main = replace(MAIN, name="fr-en", family="fr-en", pretrained=False)
    seed = replace(main, name="fr-en.seed2", role="seed")
    twins = [each.twin("context-free") for each in (main, seed)]
    strengths = {replace(TWIN, pretrained=False): 0, main: 3, seed: 0} | dict.fromkeys(twins, 0)
    scores, rows = measure_all([study(*each) for each in strengths.items()], tmp_path)
    table = verdicts_table(scores, rows.parsers).frame
    assert [*table["verdict"]] == ["beyond-words", "none"]
    said = summary(scores, rows)
    assert said.startswith("- **No syntax was found in fr→en's attention.** Over 2 seeds")
    assert f"scores {table.score[1]:.1f} to {table.score[0]:.1f}" in said
    assert "it does not beat the paper's baselines" in said


@pytest.mark.parametrize(
    ("gains", "said"),
    [
        ({PAPER: 1, WORDS: 1}, r"beats .* \(.* above .*\). Over whole words, .* it leads"),
        ({PAPER: 1, WORDS: -1}, r"beats .* it has no significant lead \(.* below "),
        ({PAPER: -1}, "does not beat .* It was not scored over whole words"),
    ],
)
def test_a_translator_meets_the_papers_own_test(measured, gains, said):
    scores = []
    for row in (row for row in measured[0] if row.protocol in gains):
        gain = gains[row.protocol] * (row.system == MAIN and row.reads_the_model)
        translator = replace(row.system, pretrained=False)
        scores.append(replace(row, system=translator, resampled=np.add(row.resampled, gain)))
    assert re.search(f"By the paper's method, it {said}", summary(scores, FittedRows()))


def test_each_layers_probe_shows_where_the_syntax_was_planted(measured):
    table = probe_layers_table(measured[1].probes).frame.set_index(["protocol", "layer"])
    assert [*(table["lead_low"] > 20)] == [True, False, False, True]
    alone = balustrade.fit(
        *planted(70, name="model"), first=30, heads="L1", protocol="standard"
    ).heldout.f1
    assert table["score"]["standard", "L1"] == pytest.approx(100 * alone)


def test_recall_by_construction_adds_up_and_stands_beside_the_strongest_rival(measured):
    scores, rows = measured
    table = constructions_table(rows.parsers, rows.probes).frame
    claim = answers_table(scores, rows.parsers).frame.iloc[-1]
    relations, lengths = (table[table["kind"] == kind] for kind in ("relation", "length"))
    assert {*relations["rival"]} == {claim.rival}
    for column, whole in ("recall", claim.score), ("rival_recall", claim.rival_score):
        assert np.average(relations[column], weights=relations["count"]) == pytest.approx(whole)
    heads = [tree.arcs.heads for tree in planted(70)[1][30:]]
    far = [abs(head - word) for own in heads for word, head in enumerate(own, 1) if head]
    counts = dict(zip(lengths["name"], lengths["count"], strict=True))
    assert [counts["1"], counts["4-6"]] == [far.count(1), sum(4 <= each <= 6 for each in far)]


@pytest.mark.long
def test_beating_the_baselines_is_no_win_if_the_twin_does_as_well(tmp_path):
    scores, _ = measure(tmp_path, strength=3, twins_strength=3.5)
    frame = scores_table(scores).frame.query("role == 'main' and method == 'cohesion'").iloc[-1]
    assert frame.p_value < 0.01
    assert frame.difference > 0
    assert (frame.rival, frame.wins) == ("untrained", False)


def test_noise_is_a_no(tmp_path):
    scores, rows = measure(tmp_path, strength=0)
    assert summary(scores, rows).startswith("- **No syntax was found")


def test_random_attention_is_a_rival_and_p_is_corrected_for_the_methods(measured):
    rows = [row for row in measured[0] if row.protocol == STANDARD]
    own = next(row for row in rows if row.system == MAIN and row.method == "cohesion")
    leads, single = (MethodLeads(rows).leads(own, tests) for tests in (None, 1))
    assert (leads.wins, leads.tests) == (True, 3)
    assert leads.strongest().margin.p_value == 3 * single.strongest().margin.p_value
    lucky = [value + 0.004 for value in own.resampled]
    raised = [replace(row, resampled=lucky) if row.control else row for row in rows]
    leads = MethodLeads(raised).leads(own)
    assert (leads.strongest().name, leads.wins) == ("random", False)


def test_few_sentences_give_no_verdict(tmp_path):
    scores, rows = measure(tmp_path, strength=3, count=12)
    assert summary(scores, rows).startswith("- **There is no verdict")


def test_the_tables_name_the_heads_and_have_the_twin_beside_each_score(measured):
    fitted, arcs = measured[1].parsers, measured[1].arcs
    frame = parsers_table(fitted).frame.query("control == 'none' and parser == 'probe'")
    own, twins = (frame[frame["system"] == name] for name in ("model", "twin"))
    assert [*own["trees"]] == [30, 5, 30, 5]
    assert [*own["twin"]] == [*twins["score"]]
    assert [heads[:4] for heads in own["heads"]] == [PHRASE_HEAD] * 2 + [ARC_HEAD] * 2
    relations = relations_table(arcs).frame.query("system == 'model'")
    assert {*relations["head"]} == {ARC_HEAD}
    assert (relations["accuracy"] > relations["twin"] + 50).all()


def test_each_models_curve_has_the_baseline_of_its_own_sentences(tmp_path):
    fitted, expected = [], []
    for name, count in ("model", 70), ("limited", 40):
        each = study(replace(MAIN, name=name, family=name), 3, count)
        rows = fit_system(each, [STANDARD], FittingSettings(30, [], 2, []), tmp_path / name).parsers
        fitted += rows
        expected.append(100 * rows[0].test.baseline_score)
    assert expected[0] != expected[1]
    _, figure, _ = next(fitted_figures(fitted, [], []))
    lines = figure.axes[0].lines
    colours = [line.get_color() for line in lines if line.get_label() in ("model", "limited")]
    dotted = {line.get_color(): line.get_ydata() for line in lines if line.get_linestyle() == ":"}
    assert [dotted[colour][0] for colour in colours] == expected


def test_a_carried_probe_is_scored_past_every_sentence_that_any_probe_saw(measured, folder):
    german = [study(replace(each, language="de"), 3 * (each == MAIN)) for each in (TWIN, MAIN)]
    rows = [
        r
        for each in german
        for r in carry_over(each, [STANDARD], {"en": folder / each.system.name}, 35)
    ]
    frame = transfer_table(rows).frame.iloc[-1]
    assert (frame.language, frame.fitted_in, frame.sentences) == ("de", "en", 35)
    assert frame.score > 85 > 45 > frame.twin
