"""The masking test in the workflow: its config, its jobs, its table and its figure."""

import json

import pytest
import yaml

from balustrade import BalustradeError, ablate
from balustrade.interventions.effects import MaskingConditions, Trial
from balustrade.reporting.masking import masking_figures, masking_table
from balustrade.study.records import read_records
from balustrade.study.rows import BleuRow
from balustrade.study.subjects import System
from balustrade.study.trials import TrialRow
from helpers.language_models import language_model, save
from helpers.projects import CORPUS, HARDENED, TWO_LANGUAGES, Project, load_config


@pytest.mark.parametrize(
    ("masking", "message"),
    [
        ("{systems: [en-cs]}", "`masking.systems` has 'en-cs': choose from en-de, en-fr, de-en"),
        ("{systems: [rand.init]}", "`masking.systems` has 'rand.init'"),
        ("{systems: [en-de, {name: en-de}]}", "has 'en-de' twice"),
        ("{systems: [{name: en-de, haeds: []}]}", "did you mean `heads`"),
        ("{systems: [{name: en-de, heads: [H1]}]}", "must be a head such as"),
        ("{systems: [{name: en-de, heads: [L1], parser: p}]}", "either `heads` or a `parser`"),
        ("{systems: [{name: en-de, parser: absent}]}", "absent: no such file"),
        ("{systems: [en-de], pairs: {en: absent}}", "`masking.pairs.en`: absent: no such file"),
        ("{systems: [en-de], pairs: {cs: .}}", "`masking.pairs.cs` is for none of `languages`"),
        ("{masks: [mean]}", "`masking.masks.0` has 'mean', but must be 'zero' or 'uniform'"),
    ],
)
def test_a_wrong_config_is_refused_by_its_key(masking, message):
    with pytest.raises(BalustradeError, match=message):
        load_config({"masking": yaml.safe_load(masking)})


def worked_rows():
    """Return a test on pairs with two random sets, and one on a short text with none."""
    pairs = MaskingConditions("folder", "blimp", "zero", "accuracy", sentences=40, skipped=1)
    text = MaskingConditions("folder", "text", "uniform", "loss", sentences=5, skipped=0)
    roles, accuracies = ["intact", "chosen", "diagonal", "random", "random"], [8, 6, 7, 5, 8]
    system, rows = System("en", "a_b", "main", "a_b", "twin", ("a_b",), True), []
    for number, (role, tenths) in enumerate(zip(roles, accuracies, strict=True)):
        # The two resamples lie further from the value in each later trial.
        accuracy = [tenths / 10, tenths / 10 - number / 20, tenths / 10 + number / 20]
        loss, heads = [2.0 + number] * 3, [f"L1H{number}"] if number else []
        trials = [Trial(pairs, number, role, heads, {"accuracy": accuracy, "loss": loss})]
        if role != "random":
            trials.append(Trial(text, number, role, heads, {"loss": loss}))
        rows += [TrialRow(system, trial) for trial in trials]
    return [rows[0], *rows[:0:-1]]  # jobs give their trials in any order


def test_the_table_of_a_worked_example():
    table = masking_table(worked_rows())
    accuracy, loss, alone = table.frame.to_dict("records")
    numbers = "intact", "masked", "change_low", "change_high", "diagonal", "random_min", "p_value"
    assert [accuracy[key] for key in numbers] == pytest.approx([80, 60, -25, -15, 70, 50, 2 / 3])
    assert (loss["change"], loss["p_value"], alone["random_sets"]) == (1, 1, 0)
    first, _, last = table.cells.iloc[:, 4:].to_numpy().tolist()
    assert first == ["80.0", "-20.0 [-25.0, -15.0]", "-10.0", "-15.0 (-30.0 to +0.0)", "0.667"]
    assert last == ["2.000", "+1.000", "+2.000", "n/a", "n/a"]
    assert "a_b on en: L1H1 against 2 random sets, on 40 pairs (1 skipped)." in table.note


def test_the_figure_of_a_worked_example():
    accuracy, _, alone = next(masking_figures(worked_rows()))[1].axes
    drawn = {line.get_label(): list(line.get_xdata()) for line in accuracy.lines}
    assert (drawn["intact"], drawn["chosen heads"]) == ([80, 80], [60])
    assert (drawn["random sets"], drawn["most diagonal"]) == ([50, 80], [70])
    assert alone.get_title("left") == "a_b on en; mask: uniform"
    assert list(masking_figures([])) == []


@pytest.mark.long
def test_the_jobs_shares_add_up_to_what_the_function_gives(tmp_path, write):
    save(language_model("gpt2"), tmp_path / "causal")
    goods = [texts[0] for texts, _ in CORPUS[:6]]
    lines = (json.dumps({"sentence_good": good, "sentence_bad": good[::-1]}) for good in goods)
    pairs = write("pairs.jsonl", "\n".join(lines))
    changes = {
        "references": {"de": None},
        "pretrained": ["causal"],
        "masking": {
            "systems": ["en-de", {"name": "causal", "heads": ["L1H1", "L2H2"]}],
            "top": 1,
            "pairs": {"en": "pairs.jsonl"},
            "jobs": 2,
        },
    }
    project = Project(tmp_path, TWO_LANGUAGES | HARDENED | changes)
    results, target = project.results, "results/tiny/tables/masking.tsv"
    project.finish(target, "results/tiny/translations/en-de.bleu.json")
    table = project.table("masking").set_index(["system", "measure"])
    expected = {
        "causal": ablate(tmp_path / "causal", heads="L1H1,L2H2", pairs=pairs, threads=1),
        "en-de": ablate(
            results / "models/en-de",
            selection=results / "selection/en/en-de.add.json",
            top=1,
            threads=1,
            text=results / "corpus/eval.en.txt",
            target=results / "corpus/eval.de.txt",
        ),
    }
    assert len(table) == 4
    for (system, measure), row in table.iterrows():
        effect = expected[system].effects[measure]
        values = effect.intact, effect.masked, effect.diagonal, max(effect.random)
        found = row[["intact", "masked", "diagonal", "random_max"]].tolist()
        assert found == pytest.approx([effect.scale * value for value in values], abs=1e-3)
        assert row["heads"].split(",") == expected[system].heads
        assert row["random_sets"] == len(effect.random)
    (row,) = read_records(BleuRow, results / "translations/en-de.bleu.json")
    bleu = row.bleu.score.value
    assert 0 < bleu == pytest.approx(table["intact"]["en-de", "bleu"], abs=1e-3)

    without_pairs = {"masking": {"pairs": {"en": None}}}
    planned = project.planned(target, changes=without_pairs)
    shares = {f"mask_pretrained_heads.en.causal.zero.{share}" for share in (1, 2)}
    assert set(planned) == {*shares, "tables"}
    project.finish(target, changes=without_pairs)
    on_text = project.table("masking").query("system == 'causal'")
    assert on_text[["measure", "sentences"]].to_numpy().tolist() == [["loss", 25]]
    off = project.planned(changes={"masking": {"systems": []}})
    assert not [job for job in off if "mask" in job]
