"""The explorer shows the library's own trees and scores, whatever the parser."""

import numpy as np
import pytest

from balustrade import BalustradeError, evaluate, explore, extract, fit, import_arrays, select
from balustrade.api.arguments import open_attention, open_references
from balustrade.reporting.explorer.page import render
from balustrade.reporting.explorer.parsers import ShownFitted
from balustrade.reporting.explorer.sentences import ProtocolSentences
from balustrade.scoring.patterns import Patterns
from balustrade.scoring.scorer import Scorer
from helpers.examples import random_attention, subword_study
from helpers.explorer import (
    address_of,
    extracted_by,
    fractions,
    governors,
    leaves,
    show,
    spans,
    visit,
)

ROUNDING = 0.000501


def lenient(tree, reference):
    """A protocol of a user's own, under which every span is right."""
    return len(tree), len(tree), len(reference), len(tree & reference.keys())


def headline(scores):
    if scores.protocol.arcs:
        return pytest.approx([scores.uas], abs=ROUNDING)
    return pytest.approx([scores.precision, scores.recall, scores.f1], abs=ROUNDING)


def overall(page, row):
    return fractions(page.inner_text(f"#{row} td:last-child"))


@pytest.fixture
def study(tmp_path):
    return subword_study(tmp_path, 0, 6, 4, words=(2, 12))


@pytest.fixture
def arcs(tmp_path, write):
    """L1H1 attends along the reference's arcs. `zum` is the two words `zu` and `dem`."""
    rows = ["1 Er 2 nsubj", "2 geht 0 root", "3-4 zum _ _", "3 zu 5 case", "4 dem 5 det"]
    rows += ["5 Markt 2 obl", "6 . 2 punct"]
    lines = ["{}\t{}\t_\t_\t_\t_\t{}\t{}\t_\t_".format(*row.split()) for row in rows]
    attention = random_attention(np.random.default_rng(0), 3, 5, "soft")
    attention[0] = np.eye(5)[[1, 3, 3, 1, 1]]
    import_arrays([attention[None]], ["Er geht zum Markt ."], tmp_path / "arcs.h5")
    return tmp_path / "arcs.h5", write("trees.conllu", "\n".join(lines) + "\n")


@pytest.mark.parametrize(
    ("method", "protocol"),
    [
        ("balusters", "standard"),
        ("cohesion", "standard"),
        pytest.param("balusters", "words", marks=pytest.mark.long),
        pytest.param(None, lenient, marks=pytest.mark.long),
    ],
)
def test_any_method_under_any_protocol(page, study, method, protocol):
    options = {"method": method, "protocol": protocol}
    show(page, *study, **options)
    page.click("[data-head=L1H4] button")
    sets = {"all": None, "alone": "L1H4", "selected": [*select(*study, **options).heads]}
    for button, heads in sets.items():
        page.click(f"#{button}")
        scores = evaluate(*study, heads=heads, versus=True, **options)
        assert overall(page, "scores") == headline(scores)
        assert spans(page) == next(extract(study[0], heads=heads, **options)).spans
    baseline = evaluate(*study, baseline=scores.versus["baseline"], protocol=protocol)
    assert overall(page, "baseline") == headline(baseline)
    page.select_option("#sentence", index=3)
    assert spans(page) == [*extract(study[0], heads=heads, **options)][3].spans


@pytest.mark.long
def test_heads_whose_trees_are_not_stored_cannot_be_switched_on(page, study):
    show(page, *study, method="vote", protocol="standard", heads="L1H1,L1H2")
    assert page.is_disabled("[data-head=L1H1] input")
    page.click("#selected")
    assert extracted_by(page.input_value("#command"))[0] == (leaves(page), spans(page))
    assert page.is_hidden("#kept")
    visit(page, address_of(page).replace("on=L1H1,L1H2", "on=L1H1,L1H3"))
    assert page.is_visible("#kept")
    assert page.inner_text("#scores").startswith("6 of 6 heads on")


def test_arcs(page, arcs):
    show(page, *arcs, protocol="dependency", heads="L1H1")
    assert leaves(page) == ["Er", "geht", "zu", "dem", "Markt", "."]
    assert governors(page, ".reference") == [2, 0, 5, 5, 2, 2]
    assert overall(page, "scores") == headline(evaluate(*arcs, protocol="dependency"))
    page.click("#selected")
    assert governors(page) == [2, 0, 5, 5, 2, 2]
    assert extracted_by(page.input_value("#command"))[0][0] == leaves(page)
    page.hover(".baluster[data-first='0']")
    assert page.inner_text("#verdict") == "The reference agrees: it has this arc (nsubj)."
    assert governors(page, ".lit.arc") == [2, 2]
    page.hover(".baluster[data-first='1']")
    assert page.inner_text("#verdict") == "The reference has this arc reversed (obl)."


@pytest.mark.long
def test_a_probe_is_shown_on_sentences_that_it_has_not_seen(page, study, tmp_path):
    fitted = fit(study[0], reference=study[1], first=3, protocol="standard")
    fitted.save(tmp_path / "probe.json")
    show(page, *study, parser=tmp_path / "probe.json")
    assert page.inner_text("#parser") == "a probe under the standard protocol"
    assert extracted_by(page.input_value("#command"))[3] == (leaves(page), spans(page))
    assert overall(page, "scores") == headline(evaluate(*study, parser=fitted))
    assert page.inner_text("#held-out").startswith("Held out: none")


@pytest.mark.parametrize(("count", "numbers"), [(1, [4]), (2, [1, 4])])
def test_a_runs_page_takes_a_probes_own_sentences_last(page, study, tmp_path, count, numbers):
    fitted = fit(study[0], reference=study[1], first=3, protocol="standard")
    with open_attention(study[0]) as source:
        scorer = Scorer(source, open_references(study[1], "utf-8"), fitted.parser.protocol, 256, 1)
        shown = ShownFitted(ProtocolSentences.scored(scorer), fitted.parser, "probe.json")
        html = render([shown], Patterns.of_model(source).heads(), count, "")
    (tmp_path / "page.html").write_text(html, encoding="utf-8")
    visit(page, (tmp_path / "page.html").as_uri())
    assert page.evaluate("data.sentences.map(each => each.number)") == numbers
    note = page.inner_text("#held-out")
    assert note.startswith("Held out" if count == 1 else "Not held out: 1 of these 2 sentences")
    expected = [fitted.heldout.f1, fitted.heldout.versus["f1"]] if count == 2 else []
    assert fractions(note) == pytest.approx(expected, abs=ROUNDING)


@pytest.mark.long
def test_a_parser_without_trees_needs_no_reference(page, study):
    fitted = fit(study[0], protocol="dependency")
    show(page, study[0], parser=fitted)
    assert page.inner_text("#parser") == "the no-trees parser under the dependency protocol"
    assert governors(page) == next(extract(study[0], parser=fitted)).heads
    with pytest.raises(BalustradeError, match="has its own weights"):
        explore(study[0], parser=fitted, heads="L1H1")


def test_selected_heads_say_that_they_are_not_held_out(page, study):
    show(page, *study)
    assert page.inner_text("#held-out") == "Held out: no reference tree chose these heads."
    page.click("#selected")
    assert page.inner_text("#held-out").startswith("Not held out: 4 of these 4 sentences")
