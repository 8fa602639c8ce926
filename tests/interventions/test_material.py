"""Texts and minimal pairs as people save them give the numbers of the clean file."""

import csv
import functools
import gzip
import io
import json
import unicodedata

import pytest

import balustrade
from balustrade import BalustradeError
from balustrade.interventions.material import read_pairs
from helpers.commands import command
from helpers.language_models import echo_model, language_model, save
from helpers.paths import STORED

ablate = functools.partial(balustrade.ablate, heads="L1H1", random_sets=0, threads=1)

PAIRS = [("der Bäcker sieht, ja", '"der" Bäcker sehen'), ("le maître voit", "le maître; voir")]
LINES = [good for good, _ in PAIRS] + ["the old wolf"]
KEYS = "sentence_good", "sentence_bad"
SPACING = {
    "trailing": lambda text: f"{text} ",
    "doubled": lambda text: " " + text.replace(" ", "  "),
    "no-break": lambda text: text.replace(" ", "\xa0"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
}


def json_lines(pairs, keys=KEYS, **more):
    records = (dict(zip(keys, pair, strict=True)) | more for pair in pairs)
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records)


def table(pairs, keys=KEYS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([keys, *pairs])
    return text.getvalue()


@pytest.fixture(scope="module")
def model():
    return language_model("gpt2")


@pytest.mark.parametrize("respace", SPACING.values(), ids=SPACING)
def test_other_spaces_and_accents_change_no_number(respace, model, write):
    expected = ablate(model, text=write("a", "\n".join(LINES)))
    assert ablate(model, text=write("a", "\r\n".join(map(respace, LINES)))) == expected
    expected = ablate(model, pairs=write("a", json_lines(PAIRS)))
    changed = [(respace(good), bad) for good, bad in PAIRS]
    assert ablate(model, pairs=write("a", json_lines(changed))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "<srcset>\n" + "".join(f'<seg id="{i}">{x}</seg>\n' for i, x in enumerate(LINES)),
        "<tmx><body>"
        + "".join(f'<tu><tuv xml:lang="de"><seg>{x}</seg></tuv></tu>\n' for x in LINES)
        + "</body></tmx>",
        "en\tde\n" + "".join(f"other\t{line}\n" for line in LINES),
    ],
    ids=["sgml", "tmx", "tsv"],
)
def test_markup_is_never_scored(text, model, write):
    expected = ablate(model, text=write("a", "\n".join(LINES)))
    assert ablate(model, text=write("a", text), language="de") == expected


def test_a_translator_takes_both_sides_from_one_table_and_needs_words(write):
    translate = functools.partial(ablate, STORED / "translator-1-trained")
    expected = translate(text=write("en", "the wolf"), target=write("de", "der König")).intact
    both = write("both", "de\ten\nder König\tthe wolf\n")
    assert translate(text=both, target=both, language="en", target_language="de").intact == expected
    with pytest.raises(BalustradeError, match="holds several languages"):
        translate(text=both, target=both)
    with pytest.raises(BalustradeError, match="has no spaces between its words"):
        translate(text=write("th", "หมาป่าแก่มองเห็นคนทำขนมปังตัวเล็ก"), target=write("de", "der"))


@pytest.mark.parametrize(
    "content",
    [
        json_lines(PAIRS).replace("\n", " \r\n\r\n").encode("utf-16"),
        gzip.compress(json_lines(PAIRS).strip().encode("utf-8-sig")),
        table(PAIRS).encode("utf-8-sig"),
        table(PAIRS, delimiter=";", lineterminator=" \n\n"),
        table(PAIRS, delimiter="\t"),
        table(PAIRS, delimiter="\t", quoting=csv.QUOTE_ALL),
        "\n".join(map("\t".join, [KEYS, *PAIRS])),
        table(PAIRS, keys=("Sentence_Good", "SENTENCE_BAD")),
        json_lines(PAIRS, keys=("Sentence_Good", "SENTENCE_BAD")),
        "sep=;\n" + table(PAIRS, delimiter=";"),
        "Agreement, second try\n,\n" + table(PAIRS),
        "Agreement\t\n\n" + table(PAIRS, delimiter="\t"),
    ],
    ids=range(12),
)
def test_pairs_are_the_same_in_every_format(content, write):
    assert read_pairs(write("pairs", content), None, "utf-8").items == PAIRS


@pytest.mark.parametrize("layout", [json_lines, table])
def test_other_keys_are_listed_and_then_read(layout, write):
    path = write("pairs", layout(PAIRS, keys=("right", "wrong")))
    with pytest.raises(BalustradeError, match=r"\(--good, --bad\): 'right', 'wrong'"):
        read_pairs(path, None, "utf-8")
    assert read_pairs(path, None, "utf-8", good="right", bad="wrong").items == PAIRS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("True\tthe dogs bark\nFalse\tthe dogs barks\n", "line 1: .* CSV or TSV with a header"),
        ("yes, the dogs barks .\nyes, the dogs bark .\n", "line 1: has no columns"),
        (table(PAIRS) + "yes, they do,yes they does\n", "line 4: has 3 columns"),
        (table(PAIRS) + 'a,"b\nc,d\n', "line 4: .*unexpected end"),
        (json_lines(PAIRS)[:-5], "line 2: is no whole JSON object"),
        ('[\n{"sentence_good": "a"}]', "line 1: is no whole JSON object"),
        (json_lines([("a", None)]), "line 1: .* 'sentence_bad' is no text"),
        (json_lines(PAIRS).encode("latin-1"), "line 1: is not utf-8 text"),
    ],
)
def test_what_is_no_file_of_pairs_is_refused_at_its_line(content, message, write):
    with pytest.raises(BalustradeError, match=f"pairs, {message}"):
        read_pairs(write("pairs", content), None, "utf-8")


def test_a_folder_gives_each_of_its_pairs_once(tmp_path, write, caplog):
    names = ["a.jsonl", "deep/er/a.jsonl", "a.jsonl.bak", "a.jsonl~", "a.jsonl.gz", ".old/a.jsonl"]
    for name in names:
        write(f"set/{name}", json_lines(PAIRS))
    write("set/scores.csv", "a,b\n1,2\n")
    found = read_pairs(tmp_path / "set", None, "utf-8")
    assert sorted(found.items) == sorted(PAIRS * 2)
    assert found.paradigms == ["a", "deep/er/a"] * 2
    assert "passed over a.jsonl.bak, a.jsonl.gz, a.jsonl~, scores.csv" in caplog.text
    assert (
        read_pairs(write("tables/x/a.csv", table(PAIRS)).parents[1], 1, "utf-8").items == PAIRS[:1]
    )


def test_each_paradigm_has_its_accuracy_and_equal_subwords_are_skipped(tmp_path, write):
    right, wrong, unknown = ("a b a b a", "a b a b b"), ("a b c", "a b a"), ("a x", "a y")
    keys = "yes", "no"
    text = json_lines([wrong, unknown], keys, UID="y") + json_lines([right] * 3, keys, UID="x")
    line = ["ablate", "--model", save(echo_model(), tmp_path / "toy"), "--heads", "L1H3"]
    line += ["--pairs", write("pairs", text), "--good", "yes", "--bad", "no", "--threads", 1]
    found = json.loads(command(*line, "--json", "-o", tmp_path / "masked.pdf").stdout)
    assert (found["sentences"], found["skipped"], found["intact"]) == (4, 1, 0.75)
    x, y = (found["paradigms"][name] for name in "xy")
    assert [(each["pairs"], each["intact"]) for each in (x, y)] == [(3, 1), (1, 0)]
    assert (x["random"], (3 * x["masked"] + y["masked"]) / 4) == ([1] * 5, found["masked"])
    assert (tmp_path / "masked.pdf").read_bytes().startswith(b"%PDF")
    assert f"3   100.0{100 * x['masked']:8.1f}   100.0  x" in command(*line).stdout
