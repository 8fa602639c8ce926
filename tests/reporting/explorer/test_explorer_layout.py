"""The explorer on a laptop's screen and on a phone's."""

import numpy as np
import pytest

from balustrade import explore, import_arrays
from balustrade.treebanks.display import format_brackets
from helpers.explorer import address_of, show, visit

# Whether the middle of an element is in the window, with nothing over it.
IN_VIEW = """element => {
  const { x, y, width, height } = element.getBoundingClientRect();
  return element.closest("svg").contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""
SMALLEST_TEXT = """all => Math.min(...all.map(
  text => parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a))"""
SCROLLED = "[scrollY, ...['heads', 'tree'].map(id => document.getElementById(id).scrollTop)]"


def deep_study(folder, count, heads=1):
    """Both trees are as deep as can be. Every third word has two subwords."""
    words = [f"extraordinary{index}" for index in range(count)]
    line = " ".join(word if i % 3 else f"extra@@ {word[5:]}" for i, word in enumerate(words))
    size = len(line.split()) + 1
    attention = np.eye(size)[[*range(size - 2), 0, 0]]  # one baluster, in the last two rows
    import_arrays([np.tile(attention, (1, heads, 1, 1))], [line], folder / "deep.h5")
    phrases = [(0, last, "SBAR") for last in range(1, count)]
    (folder / "trees").write_text(format_brackets(words, phrases))
    return folder / "deep.h5", folder / "trees"


def inside(inner, outer):
    return all(
        outer[start] <= inner[start] and inner[start] + inner[size] <= outer[start] + outer[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


def test_both_trees_fit_a_laptop_for_30_words_and_sorting_scrolls_to_the_top(page, tmp_path):
    page.set_viewport_size({"width": 1280, "height": 800})
    show(page, *deep_study(tmp_path, 30, heads=24))
    area = page.locator("#pictures").bounding_box()
    assert inside(area, {"x": 0, "y": 0, "width": 1280, "height": 800})
    for picture in "tree", "heatmap":
        assert inside(page.locator(f"#{picture} svg").bounding_box(), area)
        assert inside(page.locator(f"#{picture} svg > g:first-of-type").bounding_box(), area)
    assert page.locator("#tree text[data-row]").first.bounding_box()["height"] >= 11

    page.locator("[data-head=L1H24]").scroll_into_view_if_needed()
    assert page.locator("#heads").evaluate("list => list.scrollTop") > 0
    page.select_option("#sort", "score")
    assert page.locator("#heads").evaluate("list => list.scrollTop") == 0


@pytest.fixture(scope="module")
def long_page(tmp_path_factory):
    """The address of a page with 60 words and 36 heads."""
    folder = tmp_path_factory.mktemp("long")
    dump, trees = deep_study(folder, 60, heads=36)
    explore(dump, folder / "page.html", reference=trees, heads="L1H1", threads=1)
    (folder / "other.html").write_text("<link rel=icon href=data:,>")
    return (folder / "page.html").as_uri()


def test_a_long_sentence_fits_and_can_be_read_at_full_size(any_screen, long_page):
    page = any_screen
    visit(page, long_page)
    window = {"x": 0, "y": 0, **page.viewport_size}
    assert inside(page.locator("#readout").bounding_box(), window)
    assert page.locator("#tree text[data-row]").first.evaluate(IN_VIEW)
    for picture in "#heatmap", "#tree":
        box = page.locator(f"{picture} svg").bounding_box()
        assert inside(box, page.locator("#pictures").bounding_box())
        page.click(picture.replace("#", "#zoom-"))
        assert page.eval_on_selector_all(f"{picture} text", SMALLEST_TEXT) >= 9
        assert page.evaluate("document.documentElement.scrollWidth") <= window["width"]
        page.click(picture.replace("#", "#zoom-"))


def test_a_shared_view_scrolls_to_its_place_and_back_returns_to_where_one_was(
    any_screen, long_page
):
    page = any_screen
    visit(page, f"{long_page}#open=L1H30&zoom=tree&pin=extracted.79.80")
    assert [each.evaluate(IN_VIEW) for each in page.locator("#tree text.lit").all()] == [True] * 2
    assert inside(
        page.locator("#heads .open").bounding_box(), page.locator("#heads").bounding_box()
    )

    page.evaluate("scrollTo(0, 500); heads.scrollTop = 150; tree.scrollTop = 300")
    page.wait_for_function("() => history.state?.flat().includes(300)")
    before = page.evaluate(SCROLLED), address_of(page)
    page.goto(long_page.replace("page.html", "other.html"))
    page.go_back()
    page.wait_for_selector("body[data-ready]")
    assert (page.evaluate(SCROLLED), address_of(page)) == before


def test_a_tap_pins_a_baluster_and_leaves_the_heatmap_where_it_is(browser, long_page):
    window = {"width": 390, "height": 800}
    with browser.new_context(viewport=window, has_touch=True, is_mobile=True) as context:
        page = context.new_page()
        visit(page, long_page)
        baluster, phrase = page.locator(".baluster"), page.locator("#tree text[data-row]").last
        baluster.evaluate("element => element.scrollIntoView({ block: 'start' })")
        page.evaluate("scrollBy(0, -50)")
        assert not phrase.evaluate(IN_VIEW)
        box = baluster.bounding_box()
        page.touchscreen.tap(box["x"] + box["width"] + 6, box["y"])  # a finger is not exact
        page.wait_for_selector("#unpin")
        assert baluster.bounding_box()["y"] == pytest.approx(box["y"], abs=2)
        assert page.locator("#tree text.lit").count() == 2
        assert page.inner_text("#message").startswith("The reference agrees")
        assert inside(page.locator("#message").bounding_box(), {"x": 0, "y": 0, **window})
        assert page.locator("#message").evaluate("text => text.scrollHeight <= text.clientHeight")
        assert page.evaluate("document.documentElement.scrollWidth") <= window["width"]
        page.tap("#unpin")
        assert page.locator(".lit").count() == 0

        # Just above the message, which grows when it explains the baluster.
        page.evaluate("y => scrollBy(0, y - 735)", baluster.bounding_box()["y"])
        box = baluster.bounding_box()
        page.touchscreen.tap(box["x"] + 1, box["y"] + 1)
        page.wait_for_selector("#unpin")
        assert baluster.evaluate(IN_VIEW)
        page.tap("#zoom-tree")
        lit = page.locator("#tree text.lit").all()
        assert [each.evaluate(IN_VIEW) for each in lit] == [True, True]
