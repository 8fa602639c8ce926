"""Parallel text as it is published, and the words that raw text is cut into."""

import csv
import io
import json
import unicodedata
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacremoses import MosesTokenizer

from balustrade import BalustradeError
from balustrade.corpus.parallel import read_parallel
from balustrade.corpus.sentences import read_sentences
from balustrade.corpus.tokenise import tokenise, words_of_each

ROWS = [('"Tea?"', "Tee?"), ('Say "no" & go.', "Sag <b> nein."), ("It is 1 < 2.", "Stimmt.")]


def tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def tmx(rows):
    unit = (
        '<tu><tuv lang="DE"><seg>{1}</seg></tuv>\n<tuv xml:lang="en-GB"><seg>{0}</seg></tuv></tu>'
    )
    units = "".join(unit.format(*map(escape, row)) for row in rows)
    return f'<?xml version="1.0"?>\n<tmx version="1.4"><header/><body>\n{units}</body></tmx>'


def segments(sentences):
    return "".join(f'<seg id="{n}">{text}</seg>\n' for n, text in enumerate(sentences, 1))


def sgml(sentences, document="a"):
    return f'<refset>\n<DOC docid="{document}">\n<p>\n{segments(sentences)}</p>\n</DOC>\n</refset>'


def both(path):
    return list(read_parallel({"en": path, "de": path}).rows)


ENGLISH, GERMAN = zip(*ROWS, strict=True)


@pytest.mark.parametrize(
    "text",
    [
        tsv(ROWS),
        tsv([("source", "target"), *ROWS]),
        tsv([("German", "English"), *(row[::-1] for row in ROWS)]),
        tsv([("number", "deu_Latn", "EN"), *(("1", de, en) for en, de in ROWS)]),
        tsv(
            [['"' + cell.replace('"', '""') + '"' for cell in row] for row in [("en", "de"), *ROWS]]
        ),
        tsv([['"' + cell.replace('"', '""') + '"' for cell in row] for row in ROWS]),
        tsv([("My corpus", ""), ("de", "en"), *(row[::-1] for row in ROWS), ("de", "en")]),
        table([("en", "de"), *ROWS]),
        table(ROWS),
        table([("", "talk id", "German", "English"), *((0, 1, de, en) for en, de in ROWS)]),
        "sep=;\nTea, a corpus\n" + table([("source", "target"), *ROWS], delimiter=";"),
        json_lines({"id": 1, "translation": {"de": de, "en": en}} for en, de in ROWS),
        json_lines({"eng_Latn": en, "deu_Latn": de} for en, de in ROWS),
        json_lines({"id": 1, "src": en, "tgt": de} for en, de in ROWS),
        f'<dataset><doc id="a">\n<src lang="en">{segments(ENGLISH)}</src>\n'
        f'<ref lang="de">{segments(GERMAN)}</ref><ref lang="de">{segments("ABC")}</ref>\n'
        f"<supplemental>{segments('ABC')}</supplemental></doc></dataset>",
        tmx(ROWS),
        tmx(ROWS).replace("Stimmt.", "<bpt>&lt;i&gt;</bpt><hi>Stimmt</hi><ept>&lt;/i&gt;</ept>."),
        f'<dataset><doc id="a">\n<src lang="en">{segments(ENGLISH)}</src>\n'
        f'<ref lang="de">{segments(GERMAN)}</ref></doc></dataset>',
    ],
)
def test_one_file_holds_both_languages(write, text):
    assert both(write("corpus", text)) == ROWS


def test_wmts_sgml_gives_its_segments(write):
    german = sgml(map(escape, GERMAN)).replace(" nein", "\nnein").replace("<p>", "<url>x</url><p>")
    files = {"en": write("en", sgml(ENGLISH)), "de": write("de", german)}
    assert list(read_parallel(files).rows) == ROWS


def test_sgml_whose_documents_come_in_another_order_is_refused(write):
    files = {"en": write("en", sgml(ENGLISH)), "de": write("de", sgml(GERMAN, "b"))}
    with pytest.raises(BalustradeError, match="de, line 4: has the sentence 'b 1' where"):
        list(read_parallel(files).rows)


def test_a_missing_translation_is_a_blank_side(write):
    assert both(write("tsv", "A b.\t\n\n\tC d.\n")) == [("A b.", ""), ("", ""), ("", "C d.")]
    assert both(write("tmx", tmx(ROWS).replace('"DE"', '"fr"', 1)))[0] == (ENGLISH[0], "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("One.\nTwo.\n", "line 1: has no columns, and the same file is given for en and de"),
        (sgml(ENGLISH), "the same file is given"),
        (tsv([*ROWS, ("a", "b", "c")]), "line 4: has 3 columns, and line 1 has 2"),
        (tsv(("1", *row) for row in ROWS), "line 1: has 3 columns, .* Add a first line"),
        (tsv([("en", "fr"), *ROWS]), "line 1: the header has en, fr"),
        (tmx(ROWS).replace('"DE"', '"fr"'), "has nothing in de; it has en-GB, fr"),
        (tmx(ROWS)[:-9], r"line \d+: is not well-formed"),
        (tmx(ROWS).replace("Tee", "&tea;"), "entities are never expanded"),
        (table([("en", "de"), *ROWS]) + "Yes, do.,Ja.", "line 5: has 3 columns"),
        (json_lines([{"en": "a", "fr": "b"}]), "line 1: the header has en, fr"),
        (json_lines([{"question": "a"}]), "line 1: is JSON with the keys question"),
        (json_lines([{"en": "a", "de": "b"}, {"en": [1]}]), "line 2: its 'en' is no text"),
        (json_lines([{"en": "a", "de": "b"}] * 2)[:-3], "line 2: is no whole JSON object"),
        ('<?xml version="1.0"?>\n<book/>', "line 1: is XML, but neither"),
    ],
)
def test_a_file_without_both_languages_is_refused(write, text, message):
    with pytest.raises(BalustradeError, match=message):
        both(write("corpus", text))


def test_a_link_to_a_file_is_the_same_file(write, tmp_path):
    (tmp_path / "de").symlink_to(write("en", "One.\n"))
    with pytest.raises(BalustradeError, match="the same file"):
        list(read_parallel({"en": tmp_path / "en", "de": tmp_path / "de"}).rows)


@pytest.mark.parametrize(
    ("text", "language", "message"),
    [
        (tsv(ROWS), None, "has columns"),
        (tsv(ROWS), "en", "has 2 columns"),
        (tmx(ROWS), None, "holds several languages"),
        (table([("en", "de"), *ROWS]), None, "holds several languages"),
        (json_lines([{"translation": {"en": "a", "de": "b"}}]), None, "holds several languages"),
        (table([("number", "review"), *enumerate(ENGLISH)]), None, "has columns"),
        (json.dumps([{"en": "a", "de": "b"}], indent=1), "en", "line 1: looks like JSON"),
        (json.dumps([{"en": "a", "de": "b"}]), "en", "line 1: looks like JSON"),
        ("# tea\n" + json_lines([{"en": "a"}] * 2), "en", "line 1: is no whole JSON object"),
        (json_lines(ROWS), "en", "line 1: looks like JSON"),
        ("{'en': 'Tea?'}\n{'en': 'No.'}", "en", "line 1: looks like markup or records"),
        ("<p>Tea?</p>\n<p>No.</p>", "en", "line 1: looks like markup or records"),
        ("Tea ? ||| Tee ?\nNo . ||| Nein .", "en", "line 1: looks like a table"),
        ("# text = No.\n1\tNo\tno\tINTJ\n2\t.\t.\tPUNCT", "en", "line 2: .* a treebank"),
        ("(S (NP (PRP We))\n  (VP (VBD left)))", "en", "line 1: looks like bracketed trees"),
        ("1\n00:00:01,000 --> 00:00:02,000\nTea?\n\n" * 2, "en", "line 2: looks like subtitles"),
        (sgml(ENGLISH).replace("</seg>", "", 1), None, "line 4: this <seg> has no </seg>"),
        (sgml(ENGLISH).replace("<p>", "Stray words"), None, "line 3: .* is in no <seg>"),
    ],
)
def test_markup_and_columns_are_never_taken_for_plain_text(write, text, language, message):
    with pytest.raises(BalustradeError, match=message):
        list(read_sentences(write("text", text), language))


@pytest.mark.parametrize(
    "lines",
    [
        ["<b> is\tbold.", "<seg> is a tag.", "The end."],
        ["<unk> met <unk>", "<unk>", "<loud applause>", "< Oui >", "1 < 2 > 0"],
        ["No, no", "Hi, Jo", "English, French, German", "So, it is."],
        ["Yes, I do.", "Well, go.", "Now, then."],
        ['He said "no," and left.', '"Go," I said.', "“Stay,” she said."],
        ["Some 1,000 came.", "Then 2,000 left.", "It cost 3,50 euros."],
        ["One; two.", "Three; four.", "Five; six."],
        ["[Thank you]", "{sic} it is", "(Applause (EPP))", "(EN) Mr President"],
        ["law&regulation, R&D; &copy; &amp &#39; AT&T"],
    ],
)
def test_prose_that_resembles_records_or_markup_is_read_as_it_is(write, lines):
    assert list(read_sentences(write("text", "\n".join(lines)), "en")) == lines


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a", json_lines({"id": 7, "text": line} for line in ENGLISH)),
        ("a", table([("id", "text", "label"), *((7, line, 0) for line in ENGLISH)])),
        ("a.csv", table([["sentence"], *([line] for line in ENGLISH)])),
    ],
)
@pytest.mark.parametrize("language", [None, "en", "id"])
def test_records_of_one_language_give_their_text(write, name, text, language):
    assert tuple(read_sentences(write(name, text), language)) == ENGLISH


def test_a_talks_tags_are_passed_over_on_all_sides_and_counted(write, caplog):
    tags = ['<doc docid="1">', "<url>http://a.example</url>", "<title>A <i>b</i></title>"]
    files = {
        language: write(language, "\n".join([*tags, *side, '{"talk": 2}', "</doc>"]))
        for language, side in [("en", ENGLISH), ("de", GERMAN)]
    }
    assert list(read_parallel(files).rows) == [("", "")] * 3 + ROWS + [("", "")] * 2
    assert "de: passed over 5 lines of markup, such as line 1" in caplog.text


def test_mosess_escapes_are_undone_once(write):
    line = 'we don \'t say " a | b & [ c ] < d > " or &lt;'
    escaped = MosesTokenizer().escape_xml(line)
    assert list(read_sentences(write("text", escaped), "en")) == [line]
    assert both(write("tsv", tsv([(escaped, escaped)]))) == [(line, line)]
    assert list(read_sentences(write("sgml", sgml([escape(line)])), "en")) == [line]


def test_of_nists_translations_of_a_document_the_first_is_read(write):
    text = "\n".join(
        sgml(side, document).replace("<DOC", f'<DOC sysid="{translator}"')
        for document in "ab"
        for translator, side in [("one", GERMAN), ("two", "ABC")]
    )
    assert tuple(read_sentences(write("text", text), "de")) == GERMAN * 2


@pytest.mark.parametrize("delimiter", "\t,")
def test_a_quoted_cell_may_hold_a_tab_or_a_line_break(write, delimiter):
    rows = [("en", "de"), ("a\tb", "c"), ("d", 'e\n\n"f"\n'), ("g\nh", "i")]
    expected = [("a b", "c"), ("d", 'e "f"'), ("g h", "i")]
    assert both(write("table", table(rows, delimiter=delimiter))) == expected
    with_spare_column = table([(*row, "") for row in rows], delimiter=delimiter)
    assert both(write("table", with_spare_column)) == expected


def test_a_quotation_in_tsv_may_run_over_several_rows(write):
    rows = [('"Come in.', '"Herein.'), ('Sit down."', 'Setz dich."'), ("No.", '"Nein.')]
    rows.append(("Go.", 'Geh."'))
    assert both(write("table", tsv(rows))) == rows


SENTENCE = st.text('αβ <>&;#/"', min_size=1).map(lambda text: " ".join(f"γ{text}".split()))


@pytest.mark.parametrize("kind", [tsv, tmx, sgml])
@settings(max_examples=20)
@given(rows=st.lists(st.tuples(SENTENCE, SENTENCE), min_size=1, max_size=3))
def test_every_character_of_a_sentence_is_read(tmp_path_factory, kind, rows):
    path = tmp_path_factory.getbasetemp() / "sentences"
    english = [row[0] for row in rows]
    path.write_text(sgml(map(escape, english)) if kind is sgml else kind(rows), encoding="utf-8")
    assert list(read_sentences(path, "en", sharing=() if kind is sgml else ("en", "de"))) == english


@pytest.mark.parametrize(
    ("language", "word"),
    [("fa", "می\u200cروم"), ("th", "น้ำ"), ("yo", "ọ̀rẹ́"), ("ru", "пишу́"), ("en", "👩\u200d🔬")],
)
def test_marks_and_joiners_cut_no_word(language, word):
    word = unicodedata.normalize("NFC", word)
    assert tokenise(f"({word}, {word}.", language).split() == ["(", word, ",", word, "."]


@given(
    st.text(
        st.sampled_from("ab5.,'- \xa0\u0301\u200c\u200b้ข东")
        | st.characters(min_codepoint=32, codec="utf-8")
    )
)
def test_tokenising_only_adds_spaces(line):
    expected = "".join(unicodedata.normalize("NFC", line).replace("’", "'").split())
    assert tokenise(line, "en").replace("’", "'").replace(" ", "") == expected


@pytest.mark.parametrize(
    ("language", "spaced", "joined"),
    [
        ("en", "The Council' s view: we don’ t, we' ve", "The Council's view: we don't, we've"),
        ("fr", "L' Europe qu’ il aime aujourd' hui", "L'Europe qu'il aime aujourd'hui"),
        ("it", "dell' Unione", "dell'Unione"),
        ("eng", "It' s so", "It's so"),
    ],
)
def test_a_space_after_an_apostrophe_changes_no_word(language, spaced, joined):
    assert tokenise(spaced, language) == tokenise(joined, language[:2])


def test_a_plural_possessive_stays_apart_from_the_next_word():
    assert tokenise("members' re-election, kids' t", "en") == "members ' re-election , kids ' t"


@pytest.mark.parametrize("language", [None, "fr"])
def test_no_break_spaces_part_words_as_in_a_corpus(language):
    assert list(words_of_each(["10\xa0000\u202f!"], language, "text")) == [["10", "000", "!"]]


@pytest.mark.parametrize(
    "line",
    [
        "他每天早上喝茶。",
        "猫が好きです",
        "เขาดื่มชาทุกวัน",
        "ཁོང་གིས་ཉིན་ལྟར་ཇ་འཐུང་གི་རེད། ང་ཚོ་སློབ་གྲྭར་འགྲོ་གི་ཡིན།",
        "သူသည်မနက်တိုင်း လက်ဖက်ရည်သောက်ပြီး ကျောင်းသို့သွားသည်။",
    ],
)
def test_text_without_spaces_is_refused_with_what_to_do(line):
    with pytest.raises(BalustradeError, match=r"text, from line 1 on, .* Segment it"):
        words_of_each([line], None, "text")


@pytest.mark.parametrize(
    "line",
    [
        "他 每天 早上 喝 茶 。",
        "น้ำ",
        "ང་ཚོ་ སློབ་གྲྭ ར་ འགྲོ་ གི་ ཡིན །",
        "သူ သည် မနက် တိုင်း လက်ဖက်ရည် သောက် ပြီး ကျောင်း သို့ သွား သည် ။",
        "We flew to 东京 today",
    ],
)
def test_text_with_spaces_is_read_in_any_script(line):
    assert list(words_of_each([line], None, "text")) == [line.split()]


def test_a_languages_name_is_refused_with_its_code():
    with pytest.raises(BalustradeError, match="'english' is no language code: write en"):
        words_of_each([], "english", "text")
