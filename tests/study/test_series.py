"""The steps of one training: their order, their verdicts, their table and their figures."""

from dataclasses import replace
from itertools import permutations

import pytest

from balustrade import BalustradeError
from balustrade.induction.protocols import DEPENDENCY
from balustrade.reporting.canvas import style
from balustrade.reporting.series import series_figures, series_sentence, series_table
from balustrade.study.fitted import FittedRows, FittedStudy, FittingSettings
from balustrade.study.series import StepRow, all_series, in_training_order, step_numbers
from helpers.figures import assert_legible
from helpers.planted import planted
from helpers.studies import MAIN, TWIN, study_of

# The strength of the planted syntax in a model, and in its context-free twin.
STRENGTHS = {"none": (0, 0), "present": (3, 3), "beyond-words": (3, 0)}


def measured(strengths):
    rows = FittedRows()
    for system, strength in strengths.items():
        study = study_of(system, *planted(70, strength=strength, name=system.role))
        settings = FittingSettings(30, [], 1, ["distance"] if system.trained else [])
        FittedStudy(study, DEPENDENCY, settings).measure(rows)
    return rows


@pytest.fixture(scope="module")
def rows_of():
    """Gives the rows of a training whose steps have these verdicts, by the steps' names."""
    step = replace(MAIN, role="snapshot")
    shared = measured({TWIN: 0, MAIN: 3})
    kinds = {
        verdict: measured({step: own, step.twin("context-free"): twins})
        for verdict, (own, twins) in STRENGTHS.items()
    }

    def renamed(rows, name):
        def system(old):
            return replace(old, name=old.name.replace("model", f"model.{name}"))

        return [replace(row, system=system(row.system)) for row in rows]

    def rows(verdicts):
        steps = [
            StepRow(renamed(kinds[kind].parsers, name), renamed(kinds[kind].probes, name))
            for name, kind in verdicts.items()
        ]
        return shared.parsers, shared.probes, steps

    return rows


@pytest.mark.parametrize(
    ("names", "numbers"),
    [
        ("checkpoint-1000 checkpoint-500", [1000, 500]),
        ("gpt2-step8-tokens1B gpt2-step64-tokens4B", [8, 64]),
        ("seed_0-step_500 seed_0-step_2k", [500, 2000]),
        ("epoch0.5 epoch0.25", [0.5, 0.25]),
        ("step_500k step_1M ckpt-1_000 step_2k_hf", [500_000, 1_000_000, 1000, 2000]),
        ("tokens_1.5B tokens_300m", [1.5e9, 3e8]),
        ("run_1_500 run_1_1000", [500, 1000]),
        ("step8 step16 main", [8, 16, None]),
        ("pythia-70m-step500 pythia-70m-final", [500, None]),
        ("early late", [None, None]),
        ("93fe1b7 07ac2d4", [None, None]),
        ("stage1-step8 stage1-step9 stage2-step1", [None] * 3),
    ],
)
def test_a_steps_number_is_the_first_that_tells_the_names_apart(names, numbers):
    assert [*map(step_numbers(names.split()).get, names.split())] == numbers


@pytest.mark.parametrize("last", ["final", "main", "gpt2-final"])
def test_any_order_of_numbered_steps_gives_the_true_one(last):
    names = ["ckpt-1_000", "step_2k_hf", "step_500k", "step_1M", last]
    assert all(in_training_order(given) == names for given in permutations(names))


@pytest.mark.parametrize(
    ("given", "ordered"),
    [
        ("young old", "young old"),
        ("final young old", "young old final"),
        ("pythia-70m step9 annealed step8", "pythia-70m step8 step9 annealed"),
    ],
)
def test_steps_without_numbers_stay_as_given_but_for_the_final_one(given, ordered):
    assert in_training_order(given.split()) == ordered.split()


@pytest.mark.parametrize(
    ("verdicts", "words"),
    [
        ("none none", "is clear at no step."),
        (
            "none present none",
            "at s1, apart from its lead over the words alone, but not at the last step.",
        ),
        (
            "present none present",
            "s2, apart from its lead over the words alone. That one is not clear at the end.",
        ),
        (
            "none present beyond-words",
            "s1, apart from its lead over the words alone. That one is clear from s2.",
        ),
        ("beyond-words beyond-words", "over every rival already at its first step, s0."),
    ],
)
def test_the_lead_counts_from_the_step_after_which_it_stays_clear(rows_of, verdicts, words):
    (series,) = all_series(*rows_of({f"s{n}": each for n, each in enumerate(verdicts.split())}))
    assert [step.answer.verdict for step in series.steps] == verdicts.split()
    assert series_sentence(series).endswith(words)


def test_the_table_orders_steps_by_their_numbers_or_else_as_given(rows_of):
    table = series_table(*rows_of({"c-1000": "beyond-words", "c-500": "none"})).frame
    assert table[["name", "step"]].to_numpy().tolist() == [["c-500", "500"], ["c-1000", "1000"]]
    first, last = table.itertuples()
    assert first.lead_low < 0 < last.lead_low
    assert last.lead == pytest.approx(last.score - last.rival_score)
    assert max(last.L1, last.context_free) < last.L2_low  # the arcs were planted in layer 2
    unnumbered = series_table(*rows_of({"young": "none", "old": "present"})).frame
    assert unnumbered["name"].tolist() == ["young", "old"]


def test_a_final_step_comes_last_and_has_no_number(rows_of):
    table = series_table(*rows_of(dict.fromkeys(["final", "step_1M", "step_500k"], "none"))).frame
    assert table["name"].tolist() == ["step_500k", "step_1M", "final"]
    assert table["step"].fillna("").tolist() == ["500000", "1000000", ""]


def test_a_steps_lead_is_that_of_its_verdict(rows_of):
    rows = rows_of({"s1": "present", "s2": "beyond-words"})
    (series,), table = all_series(*rows), series_table(*rows).frame
    leads = [100 * step.answer.summary()["margin"] for step in series.steps]
    assert table["lead"].tolist() == pytest.approx(leads)
    assert table["lead"][0] == pytest.approx(table["score"][0] - table["context_free"][0])


def test_a_step_with_other_subwords_is_refused(rows_of):
    fitted, probes, (step,) = rows_of({"other": "none"})
    step = replace(step, parsers=[replace(row, split_words=0.5) for row in step.parsers])
    with pytest.raises(BalustradeError, match="other: has other heads or subwords"):
        list(all_series(fitted, probes, [step]))


@pytest.mark.parametrize(
    "names",
    [
        ["step0", *(f"step{2**n}" for n in range(18))],
        ["a-long-name-for-a-start", "end"],
        ["step1", "step2", "final"],
    ],
)
def test_its_figures_are_legible_and_name_the_model_and_the_measure(rows_of, names):
    with style():
        figures = list(series_figures(*rows_of(dict.fromkeys(names, "present"))))
        assert len(figures) == 2
        for name, figure, _ in figures:
            words = " ".join(assert_legible(name, figure))
            assert "model on en" in words and "UAS" in words
