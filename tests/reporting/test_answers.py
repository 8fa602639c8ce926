"""What counts as a win, and how the answer is put."""

from dataclasses import replace

import pytest

from balustrade.induction.methods import BALUSTERS, CHART, COHESION
from balustrade.protocols.protocol import DEPENDENCY, PAPER, STANDARD
from balustrade.reporting.figures.fitted import fitted_figures
from balustrade.reporting.summary import summarise
from balustrade.reporting.tables.answers import answers_table
from balustrade.reporting.tables.comparisons import scores_table
from balustrade.reporting.tables.fitted import parsers_table, relations_table, transfer_table
from balustrade.reporting.terms import Glossary
from balustrade.results.fitted import FittingSettings, carry_over, fit_system
from balustrade.results.study import Study
from balustrade.results.subjects import ReferenceSet, Skipped, System
from balustrade.results.verdicts import MethodJudge
from balustrade.syntax.reference import References
from helpers.planted import ARC_HEAD, PHRASE_HEAD, planted

MAIN = System("en", "model", "main", "model", "twin", ("model",), True)
TWIN = replace(MAIN, name="twin", role="untrained")


def study(system, strength, count=70):
    attention, trees = planted(count, strength=strength, name=system.name)
    reference = ReferenceSet("toy", "annotated", count, Skipped(0, 0, 0), False, None)
    return Study(system, attention, References(trees, "toy", "toy"), reference, 256, 1)


def measure(folder, strength, twins_strength=0, count=70):
    """The rows of all heads, of the parsers, and of the arcs."""
    scores, fitted, arcs = [], [], []
    for system, own in (TWIN, twins_strength), (MAIN, strength):
        each, controls = study(system, own, count), ["random"] if system == TWIN else []
        scores += each.scores([PAPER, STANDARD], [BALUSTERS, CHART, COHESION], controls, False)
        settings = FittingSettings(30, [5], 2, bool(controls))
        rows = fit_system(each, [STANDARD, DEPENDENCY], settings, folder / system.name)
        fitted, arcs = fitted + rows[0], arcs + rows[1]
    return scores, fitted, arcs


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("parsers")


@pytest.fixture(scope="module")
def measured(folder):
    return measure(folder, strength=3)


def first_sentence(scores, fitted):
    return " ".join(" ".join(summarise(scores, [], fitted)).split()).partition("Trees were")[0]


def test_planted_syntax_is_a_yes_with_its_margin_and_interval(measured):
    scores, fitted, _ = measured
    claims = answers_table(scores, fitted).frame
    assert [*claims["reading"]] == ["the paper's method", *["no trees", "probe"] * 2]
    assert {*claims["tests"]} == {5}
    best = claims[claims["reading"] != "probe"].sort_values("margin").iloc[-1]
    sentence = first_sentence(scores, fitted)
    assert sentence.startswith("- **Yes, there is syntax in the attention of model on English:**")
    assert f"+{best.margin:.1f} points [{best.margin_low:.1f}, {best.margin_high:.1f}]" in sentence
    assert "the best of 3 readings" in sentence
    assert "probe" not in sentence


def test_beating_the_baselines_is_no_win_if_the_twin_does_as_well(tmp_path):
    scores, _, _ = measure(tmp_path, strength=3, twins_strength=3.5)
    frame = scores_table(scores).frame.query("role == 'main' and method == 'cohesion'").iloc[-1]
    assert frame.p_value < 0.01
    assert frame.difference > 0
    assert (frame.rival, frame.wins) == ("twin", False)


def test_noise_is_a_no(tmp_path):
    scores, fitted, _ = measure(tmp_path, strength=0)
    assert first_sentence(scores, fitted).startswith("- **No syntax was found")


def test_random_attention_is_a_rival_and_p_is_corrected_for_the_methods(measured):
    rows = [row for row in measured[0] if row.protocol == STANDARD]
    own = next(row for row in rows if row.system == MAIN and row.method == "cohesion")
    verdict = MethodJudge(rows).verdict(own)
    assert verdict.wins
    assert (verdict.tests, verdict.margin.p_value) == (
        3,
        3 * MethodJudge(rows).verdict(own, 1).margin.p_value,
    )
    lucky = [value + 0.004 for value in own.resampled]
    raised = [replace(row, resampled=lucky) if row.control else row for row in rows]
    verdict = MethodJudge(raised).verdict(own)
    assert (verdict.rival, verdict.wins) == ("random", False)


def test_few_sentences_give_no_verdict(tmp_path):
    scores, fitted, _ = measure(tmp_path, strength=3, count=12)
    assert first_sentence(scores, fitted).startswith("- **No verdict")


def test_the_tables_name_the_heads_and_have_the_twin_beside_each_score(measured):
    _, fitted, arcs = measured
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
        rows, _ = fit_system(each, [STANDARD], FittingSettings(30, [], 2, False), tmp_path / name)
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


def test_a_term_is_explained_once_where_it_first_appears():
    glossary = Glossary()
    assert "<dt>probe</dt>" in glossary.new_in("a probe")
    assert glossary.new_in("the probe, and cohesion").count("<dt>") == 1
