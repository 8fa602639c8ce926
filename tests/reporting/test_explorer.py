"""The explorer, in a real browser. The fixture `page` fails on a console error or a request."""

from xml.etree.ElementTree import fromstring

import numpy as np
import pytest

from balustrade import evaluate, explore, extract, import_arrays, select
from balustrade.attention.dump_writer import write_dump
from balustrade.attention.source import Sentence
from helpers.commands import command
from helpers.examples import KINDS, random_attention, subword_study
from helpers.explorer import fractions, show, small_study, spans, visit

ODD = ["</script>", "<b>", "$x$", "<!--", "/*", "data", "*/", "&amp;", "\\1"]


def visible_heads(page):
    return page.eval_on_selector_all(
        "#heads li:not([hidden])", "all => all.map(e => e.dataset.head)"
    )


@pytest.fixture
def small(tmp_path):
    return small_study(tmp_path)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.long
def test_trees_and_scores_equal_the_librarys_for_random_sets_of_heads(page, tmp_path, kind):
    dump, trees = subword_study(tmp_path, 0, 12, 5, kind, words=(1, 25))
    show(page, dump, trees)
    generator = np.random.default_rng(1)
    for count in 1, 2, 3, 7, 12:
        heads = [f"L1H{head + 1}" for head in sorted(generator.permutation(12)[:count])]
        page.click("#none")
        for head in heads:
            page.locator(f"[data-head={head}] input").dispatch_event("click")
        assert page.input_value("#argument") == f"--heads {','.join(heads)}"
        for index, tree in enumerate(extract(dump, heads=heads)):
            page.select_option("#sentence", index=index)
            assert spans(page) == tree.spans
        scores = evaluate(dump, trees, heads=heads)
        expected = [scores.precision, scores.recall, scores.f1]
        assert fractions(page.inner_text("#scores"))[3:] == pytest.approx(expected, abs=0.000501)
    page.click("#selected")
    assert {*page.input_value("#argument").split()[1].split(",")} == {*select(dump, trees).heads}


def test_pointing_at_a_baluster_and_at_a_phrase(page, small):
    show(page, *small, heads="L1H1")
    page.hover(".baluster[data-first='0']")
    assert page.locator("#tree text.lit").all_text_contents() == ["a", "b"]
    assert spans(page, ".extracted.lit") == spans(page, ".reference.lit") == [(0, 1)]
    assert page.inner_text("#message").startswith("The reference agrees: it has this phrase (NP).")
    page.click("[data-head=L1H2] button")
    page.hover(".baluster")
    assert page.inner_text("#verdict") == "The reference disagrees: this crosses its “a b” (NP)."
    page.locator(".extracted[data-first='2'][data-last='4'] rect").hover()
    assert "Weight from L1H1 (1.00)." in page.inner_text("#message")
    assert page.locator("#heads .giving label").all_inner_texts() == ["L1H1"]
    page.uncheck("[data-head=L1H1] input")
    assert (1, 2) in spans(page, ".extracted.crossing")
    assert page.locator(".crossing path").first.get_attribute("stroke-dasharray") == "3 2"


def test_searching_sorting_and_filtering(page, small):
    show(page, *small)
    page.fill("#search", "W x")
    assert page.locator("#tree text[data-row]").all_text_contents() == [*"uvwxyz"]
    page.fill("#search", "absent")
    assert page.inner_text("#matches") == "0 of 2 match"
    page.select_option("#score", "diagonal")
    page.select_option("#sort", "score")
    assert visible_heads(page) == ["L1H3", "L1H2", "L1H1"]
    page.fill("#least", "60")
    assert visible_heads(page) == ["L1H3", "L1H2"]
    page.select_option("#class", "diagonal")
    page.click("#shown")
    assert page.input_value("#argument") == "--heads L1H3"


def test_search_ignores_tokenisation_and_counts_its_matches(page, tmp_path):
    lines = ["It is n't well - known .", "`` Is n't it ? ''", "A caf@@ é ."]
    import_arrays([np.eye(len(line.split()))[None, None] for line in lines], lines, tmp_path / "d")
    show(page, tmp_path / "d")
    for wanted, count in ("isn’t", 2), ("well-known.", 1), ('"Isn\'t it?"', 1), ("CAFE\u0301", 1):
        page.fill("#search", wanted)
        assert page.inner_text("#matches") == f"{count} of 3 match"
    assert page.locator("#tree text[data-row]").all_text_contents() == ["A", "caf·", "é", "."]


def test_the_address_holds_the_view(page, small):
    show(page, *small)
    page.select_option("#sentence", index=1)
    page.uncheck("[data-head=L1H3] input")
    page.click("[data-head=L1H2] button")
    page.select_option("#score", "diagonal")
    page.select_option("#sort", "score")
    page.fill("#least", "10")
    page.fill("#search", "v w")
    page.click(".baluster")
    before = page.inner_text("body"), spans(page), visible_heads(page), page.input_value("#search")
    address = page.url
    visit(page, address)
    after = page.inner_text("body"), spans(page), visible_heads(page), page.input_value("#search")
    assert (after, page.url) == (before, address)
    assert page.inner_text("#details").startswith("“v w” attends to “w”")
    # An address from another page, pasted into the open one.
    page.goto(address.partition("#")[0] + "#sentence=9&open=L1H3&on=L7H7&pin=%22%5D")
    page.wait_for_selector("text=The address asks for sentence=9 and on=L7H7")
    assert page.inner_text("#head-title").startswith("L1H3")


def test_a_pinned_baluster_stays_until_it_is_pressed_again(page, small):
    show(page, *small, heads="L1H1")
    page.click(".baluster[data-first='0']")
    page.hover(".baluster[data-first='2']")
    page.uncheck("[data-head=L1H2] input")
    assert page.locator("#tree text.lit").all_text_contents() == ["a", "b"]
    page.click(".baluster[data-first='0']")
    page.hover(".baluster[data-first='2']")
    assert page.locator("#tree text.lit").all_text_contents() == ["c", "d", "e"]


def test_it_names_its_model_and_shows_a_faint_head_of_a_hybrid_one(page, tmp_path):
    faint = np.full((2, 1, 20, 20), 0.049, np.float32) + np.eye(20, dtype=np.float32) * 0.02
    words = [f"w{index}" for index in range(20)]
    origin = {"name": "hybrid", "revision": "step8", "layer_numbers": [2, 5]}
    write_dump(tmp_path / "d.h5", [(Sentence(words, words, [*range(20)]), faint)], origin)
    show(page, tmp_path / "d.h5")
    assert page.inner_text("h1") == "hybrid"
    assert page.inner_text("#model") == "revision step8, 2 × 1 heads"
    assert visible_heads(page) == ["L2H1", "L5H1"]
    corner = "canvas => canvas.getContext('2d').getImageData(0, 0, 1, 1).data[0]"
    assert page.locator("#heads canvas").first.evaluate(corner) == 255
    assert page.locator("#heatmap .key").first.text_content().endswith("0.07attention weight")


def test_it_works_by_keyboard(page, small):
    show(page, *small, heads="L1H1")
    page.focus("#copy")
    for key in "Tab", "ArrowRight", "Space", "ArrowRight", "Enter":
        page.keyboard.press(key)
    assert page.input_value("#argument") == "--heads L1H2,L1H3"
    for key in "Tab", "Tab":
        page.keyboard.press(key)
    assert page.inner_text("#details").startswith("“b c” attends to “c”")
    for key in "Tab", "Tab", "Tab", "ArrowDown":
        page.keyboard.press(key)
    assert spans(page, ":focus") == spans(page, ".extracted.lit") != []
    page.keyboard.press("Enter")
    assert "pin=extracted" in page.url
    page.keyboard.press("Escape")
    assert "pin=" not in page.url


def test_saving_pictures_and_copying_heads(page, small):
    show(page, *small)

    def saved(button, kind):
        page.select_option("#format", kind)
        with page.expect_download() as download:
            page.click(f"#save-{button}")
        return download.value.path().read_bytes()

    assert saved("heatmap", "png").startswith(b"\x89PNG")
    heatmap, trees = ({*fromstring(saved(each, "svg")).itertext()} for each in ("heatmap", "tree"))
    assert heatmap >= {"attending subword", "subword attended to", "attention weight", "1.00"}
    assert trees >= {"small, sentence 1", "extracted", "reference", "× crosses the other"}
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("#copy")
    page.wait_for_selector("text=Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == "--heads L1H1,L1H2,L1H3"


def test_markup_stays_text_on_100_subwords_in_a_narrow_window(page, tmp_path):
    tokens = (ODD * 12)[:100]
    attention = random_attention(np.random.default_rng(0), 4, 100, "peaked")[None]
    import_arrays([attention], [tokens], tmp_path / "<i>.h5")
    page.set_viewport_size({"width": 360, "height": 700})
    show(page, tmp_path / "<i>.h5")
    assert page.locator("#heatmap text[data-row]").all_text_contents() == tokens
    assert (page.inner_text("h1"), page.locator("b, i").count()) == ("<i>", 0)
    assert spans(page) == next(extract(tmp_path / "<i>.h5")).spans
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_it_displays_inline_in_a_notebook(page, small):
    page.set_content(explore(small[0], reference=small[1])._repr_html_())
    assert (
        "3 of 3 heads on"
        in page.frame_locator("iframe").locator("[data-ready] #scores").inner_text()
    )


def test_the_command_writes_the_same_page(small, tmp_path):
    options = "--reference", small[1], "--method", "chart", "--protocol", "words"
    command("explore", small[0], *options, "-o", tmp_path / "page.html")
    expected = explore(small[0], reference=small[1], method="chart", protocol="words")
    assert (tmp_path / "page.html").read_text() == expected.html + "\n"
