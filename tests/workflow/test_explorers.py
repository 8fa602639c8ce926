"""The explorers that a run writes."""

import pytest

from balustrade import extract, select
from helpers.explorer import address_of, extracted_by, heads_on, leaves, spans, visit


@pytest.mark.long
def test_an_explorer_has_the_runs_parsers_and_leads_back_to_the_report(page, finished):
    results = finished.results
    dump, trees = results / "attention/de/de-en.h5", results / "references/de.jsonl"
    visit(page, (results / "report/explorers/de/de-en.html").as_uri())
    assert page.inner_text("h1") == "de→en"
    assert page.input_value("#parser") == "balusters.paper"

    # The page takes the sentences that its probe has not seen before the others.
    index = page.evaluate("data.sentences[0].number") - 1
    page.uncheck("[data-head=L1H2] input")
    ticked = heads_on(page)
    for parser in "cohesion.standard", "probe.standard", "balusters.paper":
        page.select_option("#parser", parser)
        assert extracted_by(page.input_value("#command"))[index][1] == spans(page)
    assert heads_on(page) == ticked != ""

    page.select_option("#parser", "cohesion.standard")
    page.click("#selected")
    visit(page, address_of(page))
    options = {"method": "cohesion", "protocol": "standard"}
    found = select(dump, trees, first=10, **options)
    assert f"held-out ones: F1 {found.heldout.f1:.1%}" in page.inner_text("#held-out")
    assert spans(page) == [*extract(dump, heads=found.heads, **options)][index].spans

    page.select_option("#parser", "probe.standard")
    left = address_of(page), leaves(page), spans(page)
    page.click("#report")
    assert page.url == (results / "report/index.html").as_uri()
    page.go_back()
    page.wait_for_selector("body[data-ready]")
    assert (address_of(page), leaves(page), spans(page)) == left
