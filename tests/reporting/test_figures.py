from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from balustrade import import_arrays
from balustrade.attention.dump import Dump
from balustrade.induction.protocols import PAPER
from balustrade.reporting import canvas
from balustrade.reporting.drawing import Drawing, two_trees
from balustrade.reporting.overview import overview_figures
from balustrade.reporting.system import sentence_figures, system_figures
from balustrade.scoring.gold import GoldSentence
from balustrade.study.records import read_records
from balustrade.study.rows import HeadsRow, ScoreRow, SelectionRow, Variant
from balustrade.treebanks.reference import Reference
from helpers.examples import random_attention, random_tree
from helpers.figures import assert_legible
from helpers.projects import PAIRS

WORDS = ["$x$", "</script>", "Donaudampfschifffahrtsgesellschaft", r"$\bad{$", "(", "jÉg", "东京"]


@pytest.mark.parametrize("size", [5, 60])
def test_no_label_overlaps_or_is_cut_off_and_words_stay_text(size):
    generator, words = np.random.default_rng(0), (WORDS * 9)[:size]
    attention = random_attention(generator, 96, size, "peaked").reshape(6, 16, size, size)
    source = import_arrays([attention], [words])
    phrases = [(*span, "nmod:poss") for span in random_tree(generator, 0, size - 1)]
    gold = GoldSentence.of(0, source.sentences(0), Reference.of(words, phrases), PAPER)
    first, last = source.heads[0], source.heads[-1]
    with canvas.style():
        for name, figure, _ in sentence_figures(source, gold, [last], [first, last]):
            texts = assert_legible(name, figure)
            assert texts >= set(map(str, source.heads) if name == "sheet" else words)
            if name == "L6H16":
                (image,) = figure.axes[0].images
                assert (image.get_array() == attention[5, 15]).all()
                assert image.to_rgba(np.array([0, 1]))[:, :3].tolist() == [[0, 0, 0], [1, 1, 1]]


def test_crossing_phrases_are_marked_by_more_than_colour():
    left = Drawing("extracted", [(0, 2), (0, 1)], crossing=[(0, 1)])
    axes = two_trees(["a", "b", "c"], left, Drawing("reference", [(0, 2)])).axes[0]
    assert (axes.lines[0].get_marker(), axes.lines[0].get_ydata().tolist()) == ("x", [0.5])


def test_a_wide_legend_stays_below_the_title():
    curve = pd.DataFrame({"epoch": [1, 2], "loss": [5, 4], "development_loss": [4, 3]})
    with canvas.style():
        ((name, figure, _),) = overview_figures([], [], dict.fromkeys(PAIRS, curve), [])
        assert {"fr→de", "Loss, in nats for each subword"} < assert_legible(name, figure)


def test_a_runs_charts_are_legible(finished):
    def rows(kind, pattern):
        return read_records(kind, *sorted(finished.results.glob(pattern)))

    def with_snapshot(found):
        own = [row for row in found if row.system.name == "de-en"]
        early = replace(own[0].system, name="de-en.at1", role="snapshot", percent=1)
        return [*found, *(replace(row, system=early) for row in own)]

    scores, heads = rows(ScoreRow, "scores/*/*"), rows(HeadsRow, "heads/*/*")
    curves = {path.stem: pd.read_csv(path, sep="\t") for path in finished.results.glob("curves/*")}
    variants = [Variant(name, scores, [], []) for name in ("base", "a rather long name")]
    selections = rows(SelectionRow, "selection/de/de-en.*")
    with Dump(finished.results / "attention/de/de-en.h5") as dump, canvas.style():
        charts = [
            *overview_figures(with_snapshot(scores), with_snapshot(heads), curves, variants),
            *system_figures(dump, [], [], [], selections, *rows(HeadsRow, "heads/de/de-en.*")),
        ]
        texts = {name: assert_legible(name, figure) for name, figure, _ in charts}
    assert {"Mareček and Rosa (2019)", "strongest baseline", "untrained translator"} < texts[
        "scores.paper"
    ]
    assert {"balustrades", "standard", "de→en", "100"} < texts["learning"]
    assert sum("a rather long name" in text for text in texts["sweep"]) == 1
    assert len(texts) == 7
