"""What a caption says must be true of its table."""

import re
from dataclasses import replace

import numpy as np
import pytest

from balustrade import import_arrays
from balustrade.induction.methods import BALUSTERS, COHESION
from balustrade.induction.protocols import DEPENDENCY, PAPER, STANDARD
from balustrade.pipeline.tables import make_table
from balustrade.reporting import wording
from balustrade.reporting.answers import answer_figures
from balustrade.scoring.bootstrap import Estimate
from balustrade.scoring.selection import SearchSettings
from balustrade.study.answers import PartScore, findings
from balustrade.study.measuring import describe_heads
from helpers.planted import planted
from helpers.studies import CONTEXT_FREE, MAIN, TWIN, measure_all, study_of

READ, FITTED, CHOSEN = 70, 30, 10
STRENGTHS = {TWIN: 0, MAIN: 3, CONTEXT_FREE: 0}
# The tables that are of the held-out sentences, and how many other sentences they took.
HELD_OUT = {"heldout": CHOSEN, "chosen_heads": CHOSEN} | dict.fromkeys(
    ["verdicts", "probe_layers", "constructions", "parsers", "relations", "arc_heads"], FITTED
)
OF_ALL = [
    "trees",
    "selection",
    "scores",
    "controls",
    "branching",
    "labels",
    "lengths",
    "heads",
    "layer_scores",
]


def study(system, attention, trees):
    """It reads only the first of a language's 1,000 sentences, in a language that is not known."""
    own = study_of(replace(system, language="und"), attention, trees)
    about = replace(own.reference_set, sentences=1000, kind="projected")
    return replace(own, reference_set=about)


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    studies = [study(s, *planted(READ, 0, own, s.name)) for s, own in STRENGTHS.items()]
    scores, fitted = measure_all(studies, tmp_path_factory.mktemp("parsers"))
    main, search = studies[1], SearchSettings(CHOSEN)
    return {
        "scores": scores,
        "paper_scores": [row for row in scores if row.system.main_or_twin],
        "fitted": fitted.parsers,
        "probes": fitted.probes,
        "arcs": fitted.arcs,
        "heldout": [*main.heldout([PAPER, STANDARD], [BALUSTERS, COHESION], search)],
        "selections": [main.selection(way, search, False) for way in ("add", "remove")],
        "heads": [describe_heads(main, COHESION, STANDARD)],
    }


def table_of(name, rows):
    return make_table(name, rows.__getitem__)


def counts_in(caption):
    scored, others = re.findall(r"on (\d+) sentences", caption), re.search(r"(\d+) others", caption)
    return {*map(int, scored)}, int(others[1]) if others else 0


@pytest.mark.parametrize("name", [*HELD_OUT, *OF_ALL, "answers"])
def test_a_captions_counts_are_those_of_its_rows(rows, name):
    table = table_of(name, rows)
    scored, others = counts_in(table.note.partition("Scored")[2].partition(". ")[0])
    if name == "answers":
        assert (scored, others) == ({READ, READ - FITTED}, FITTED)
    else:
        assert scored == {READ - HELD_OUT.get(name, 0)}
        assert others == (0 if name == "arc_heads" else HELD_OUT.get(name, 0))
    if "sentences" in table.frame and name != "lengths":
        assert {*table.frame["sentences"]} == scored
    for column in {"fitted_on", "trees"} & {*table.frame}:
        assert table.frame[column].max() == others


@pytest.mark.parametrize("name", [*HELD_OUT, *OF_ALL, "answers", "layers", "weights", "classes"])
def test_a_table_can_be_pasted_into_another_paper(rows, name, tmp_path):
    table = table_of(name, rows)
    table.write(tmp_path, name)
    assert not re.search(r"(?i)the paper|\bund\b", (tmp_path / f"{name}.tex").read_text())
    assert len(table.note) < 400


def test_a_caption_names_one_measure_and_the_rival_and_calls_no_arcs_projected(rows):
    table = table_of("verdicts", rows)
    assert "Scores are UAS." in table.note and "projected" not in table.note
    assert f"strongest rival, {table.cells['strongest rival'][0]}." in table.note
    phrases = rows | {"fitted": [row for row in rows["fitted"] if row.protocol == STANDARD]}
    assert re.search("Scores are F1.* projected", table_of("verdicts", phrases).note)


def test_the_answers_picture_has_every_interval_and_the_verdicts_counts(rows):
    (found,) = findings(rows["scores"], rows["fitted"], rows["probes"])
    _, figure, caption = next(answer_figures([found]))
    assert counts_in(caption) == ({READ - FITTED}, FITTED)
    drawn = [line[:, 0] for line in figure.axes[0].collections[0].get_segments()]
    assert len(drawn) == 6 and all(low < high for low, high in drawn[:-1])
    assert drawn[-1] == pytest.approx(100 * np.array(found.answer.probe.score.interval))


def test_the_best_and_worst_constructions_are_those_of_the_table(rows):
    (found,) = findings(rows["scores"], rows["fitted"], rows["probes"])
    leads = table_of("constructions", rows).cells["lead"].str.split().str[0].astype(float)
    said = re.findall(r"\(([-+][\d.]+)", wording.which(found))
    assert [*map(float, said)] == [leads.max(), leads.min()]


def test_where_names_the_best_layer_that_leads_its_twin(rows):
    def layer(name, own, lead):
        score, margin = Estimate(own, own, own), Estimate(lead, lead - 0.01, lead + 0.01)
        return PartScore(name, score, score, margin)

    (found,) = findings(rows["scores"], rows["fitted"], rows["probes"])
    layers = [layer("L1", 0.7, 0), layer("L2", 0.5, 0.2), layer("L3", 0.6, 0.1)]
    assert "is layer 3, with 60.0" in wording.where(replace(found, layers=layers))
    assert "no single layer leads" in wording.where(replace(found, layers=layers[:1]))


def test_what_cannot_see_a_causal_model_is_not_fitted_or_shown(tmp_path):
    def causal(system, strength):
        source, trees = planted(READ, 0, strength, system.name)
        arrays = [np.tril(source.attention(index) + 1e-3) for index in range(READ)]
        arrays = [each / each.sum(axis=-1, keepdims=True) for each in arrays]
        return study(system, import_arrays(arrays, [tree.words for tree in trees]), trees)

    studies = [causal(*each) for each in STRENGTHS.items()]
    scores, fitted = measure_all(studies, tmp_path, [DEPENDENCY])
    assert "no trees" not in {row.kind for row in fitted.parsers}
    assert [path.name for path in (tmp_path / "model").iterdir()] == ["dependency.probe.json"]
    (found,) = findings(scores, fitted.parsers, fitted.probes)
    assert "attention in both directions" in " ".join(wording.shows_without_help([found.answer]))
    table = table_of("scores", {"scores": scores})
    assert {*table.cells["cohesion"]} == {"†"} and "causal model" in table.more
