"""The explorer, in a real browser. The fixture `page` fails on a console error or a request."""

import re
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest

from balustrade import evaluate, explore, extract, import_arrays, read_trees, select
from balustrade.attention.dump_writer import write_dump
from balustrade.attention.source import Sentence
from helpers.commands import command
from helpers.examples import KINDS, random_attention, subword_study
from helpers.explorer import (
    address_of,
    extracted_by,
    fractions,
    heads_on,
    leaves,
    show,
    small_study,
    spans,
    visit,
)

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
        assert heads_on(page) == ("" if count == 12 else ",".join(heads))
        for index, tree in enumerate(extract(dump, heads=heads)):
            page.select_option("#sentence", index=index)
            assert spans(page) == tree.spans
        scores = evaluate(dump, trees, heads=heads)
        expected = [scores.precision, scores.recall, scores.f1]
        assert fractions(page.inner_text("#scores"))[3:] == pytest.approx(expected, abs=0.000501)
    page.click("#selected")
    assert {*heads_on(page).split(",")} == {*select(dump, trees).heads}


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
    assert leaves(page) == [*"uvwxyz"]
    page.fill("#search", "absent")
    assert page.inner_text("#matches") == "0 of 2 match"
    page.select_option("#score", "diagonal")
    page.select_option("#sort", "score")
    assert visible_heads(page) == ["L1H3", "L1H2", "L1H1"]
    page.fill("#least", "60")
    assert visible_heads(page) == ["L1H3", "L1H2"]
    page.select_option("#class", "diagonal")
    page.click("#shown")
    assert heads_on(page) == "L1H3"


def test_search_ignores_tokenisation_but_keeps_words_apart(page, tmp_path):
    lines = ["It is n't well - known .", "`` Is n't it ? ''", "A caf@@ é .", "the art of 东京 大学"]
    import_arrays([np.eye(len(line.split()))[None, None] for line in lines], lines, tmp_path / "d")
    show(page, tmp_path / "d")
    counts = {"heart": 0, "theart": 0, "he art": 0, "the ar": 1, "京大": 1, "isn’t": 2}
    counts |= {"well-known.": 1, '"Isn\'t it?"': 1, "CAFE\u0301": 1}
    for wanted, count in counts.items():
        page.fill("#search", wanted)
        assert page.inner_text("#matches") == f"{count} of 4 match"
    assert leaves(page) == ["A", "caf·", "é", "."]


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
    page.click("#zoom-tree")
    before = page.inner_text("body"), spans(page), visible_heads(page), page.input_value("#search")
    address = address_of(page)
    visit(page, address)
    after = page.inner_text("body"), spans(page), visible_heads(page), page.input_value("#search")
    assert (after, address_of(page)) == (before, address)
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
    origin = {"name": "hybrid", "revision": "step8", "layer_numbers": [2, 5], "context_free": True}
    write_dump(tmp_path / "d.h5", [(Sentence(words, words, [*range(20)]), faint)], origin)
    show(page, tmp_path / "d.h5")
    assert page.inner_text("h1") == "hybrid, context-free"
    assert page.inner_text("#model") == "revision step8, 2 × 1 heads"
    assert visible_heads(page) == ["L2H1", "L5H1"]
    corner = "canvas => canvas.getContext('2d').getImageData(0, 0, 1, 1).data[0]"
    assert page.locator("#heads canvas").first.evaluate(corner) == 0
    assert page.locator("#heatmap .key").first.text_content().endswith("0.07attention weight")


def test_it_works_by_keyboard(page, small):
    show(page, *small, heads="L1H1")
    page.focus("#copy")
    for key in "Tab", "ArrowRight", "Space", "ArrowRight", "Enter":
        page.keyboard.press(key)
    assert heads_on(page) == "L1H2,L1H3"
    for key in "Tab", "Tab", "Tab":
        page.keyboard.press(key)
    assert page.inner_text("#details").startswith("“b c” attends to “c”")
    for key in "Tab", "Tab", "Tab", "Tab", "ArrowDown":
        page.keyboard.press(key)
    assert spans(page, ":focus") == spans(page, ".extracted.lit") != []
    page.keyboard.press("Enter")
    assert "pin=extracted" in address_of(page)
    page.keyboard.press("Escape")
    assert "pin=" not in address_of(page)


def test_a_saved_picture_says_what_it_shows(page, small):
    show(page, *small, heads="L1H2,L1H3")
    page.click("#selected")
    names = []

    def saved(button, kind):
        page.select_option("#format", kind)
        with page.expect_download() as download:
            page.click(f"#save-{button}")
        names.append(download.value.suggested_filename)
        return download.value.path().read_bytes()

    assert saved("heatmap", "png").startswith(b"\x89PNG")
    heatmap, trees = ({*fromstring(saved(each, "svg")).itertext()} for each in ("heatmap", "tree"))
    assert heatmap >= {"attending subword", "subword attended to", "attention weight", "1.00"}
    assert trees >= {"small, sentence 1", "extracted", "reference", "× crosses the other"}
    assert re.fullmatch(r"small\.sentence1\.L1H2\.\w{8}\.png", names[0])
    assert names[2].startswith("small.sentence1.balusters.paper.L1H2-L1H3.trees.")


def test_different_pictures_are_saved_under_different_names(page, tmp_path):
    def name_of(picture):
        with page.expect_download() as download:
            page.click(f"#save-{picture}")
        return download.value.suggested_filename

    names, generator = [], np.random.default_rng(0)
    for line in "the old dog barks", "der alte Hund bellt":
        import_arrays([generator.normal(size=(2, 7, 4, 4))], [line], tmp_path / "model.h5")
        show(page, tmp_path / "model.h5")
        names.append(name_of("heatmap"))
    assert name_of("heatmap") == names[-1]
    for layer in "L1", "L2":
        page.click(f"[data-head={layer}H1] button")
        page.click("#layer")
        names.append(name_of("tree"))
        page.uncheck(f"[data-head={layer}H1] input")
        names.append(name_of("tree"))
    assert len({*names}) == 6
    assert ".layer2.trees." in names[-2]


def test_search_ignores_accents_but_not_the_marks_that_spell(page, tmp_path):
    lines = ["Élèves à Łódź", "eleves große", "كَتَبَ कुल", "がき कल"]
    arrays = [np.eye(len(line.split()))[None, None] for line in lines]
    import_arrays(arrays, lines, tmp_path / "d.h5")
    show(page, tmp_path / "d.h5")
    searches = {"eleves": 2, "élèves": 2, "a lodz": 1, "GROSSE": 1, "كتب": 1, "कल": 1, "かき": 0}
    for text, count in searches.items():
        page.fill("#search", text)
        assert page.inner_text("#matches") == f"{count} of 4 match", text


def test_a_heads_card_names_its_score_apart_from_its_class(page, small):
    show(page, *small, heads="L1H1")
    page.select_option("#score", "end")
    lines = page.locator("[data-head=L1H3] div").all_text_contents()
    assert re.fullmatch(r"score [\d.]+%", lines[0])
    assert lines[1:] == ["class: diagonal"]


def test_the_copied_command_makes_the_tree_and_the_verdict_stays(any_screen, tmp_path, monkeypatch):
    """By their tags `$` is punctuation, and `%` and `&` are not. Their characters say otherwise."""
    tagged = [
        "NNS:Prix VBD:rose $:$ CD:3 IN:to $:$ CD:9",
        "NNP:Noël CC:& NNP:Co VBD:lost CD:5 NN:%",
    ]
    pairs = [[each.split(":") for each in line.split()] for line in tagged]
    words = [[word for _, word in line] for line in pairs]
    trees = ["(S {})".format(" ".join(f"({tag} {word})" for tag, word in line)) for line in pairs]
    generator = np.random.default_rng(0)
    attention = [random_attention(generator, 3, len(each), "soft")[None] for each in words]
    monkeypatch.chdir(tmp_path)
    import_arrays(attention, words, "Noël's $1.h5")
    (tmp_path / "a & b.mrg").write_text("\n".join(trees), "latin-1")
    options = {"reference": "a & b.mrg", "protocol": "standard", "encoding": "latin-1"}
    explore("Noël's $1.h5", "page.html", **options)
    page = any_screen
    visit(page, (tmp_path / "page.html").as_uri())
    assert page.is_hidden("#report")
    page.uncheck("[data-head=L1H2] input")
    page.locator(".extracted rect").first.click()
    verdict = page.inner_text("#message")
    page.click("#copy")
    page.wait_for_selector("text=Copied.")
    assert page.inner_text("#message") == verdict
    assert verdict.startswith("The reference agrees")
    first, second = extracted_by(page.evaluate("navigator.clipboard.readText()"))
    assert first == (["Prix", "rose", "3", "to", "9"], spans(page))
    page.select_option("#sentence", index=1)
    assert second == (leaves(page), spans(page))
    assert leaves(page) == words[1]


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
    page.goto("about:blank")
    page.set_content(explore(small[0], reference=read_trees(small[1]))._repr_html_())
    frame = page.frame_locator("iframe")
    assert "3 of 3 heads on" in frame.locator("[data-ready] #scores").inner_text()
    assert frame.locator("#command").input_value().endswith("small.h5 --reference TREES")


def test_the_command_writes_the_same_page(small, tmp_path):
    options = "--reference", small[1], "--method", "chart", "--protocol", "words"
    command("explore", small[0], *options, "-o", tmp_path / "page.html")
    expected = explore(small[0], reference=small[1], method="chart", protocol="words")
    assert (tmp_path / "page.html").read_text() == expected.html + "\n"
