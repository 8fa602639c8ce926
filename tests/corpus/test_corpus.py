import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sacremoses import MosesTokenizer

from balustrade import BalustradeError
from balustrade.corpus.datasets import read_comtrans
from balustrade.corpus.parallel import (
    Parallel,
    SplitSettings,
    intersect,
    read_parallel,
    split,
    write_intersection,
)
from balustrade.corpus.subwords import EOS, VERSION_ID, Subwords
from balustrade.corpus.tokenise import detokenise, tokenise
from balustrade.support.files import read_json
from helpers.examples import toy_sentences

TEXT = [side for texts, _ in toy_sentences(200, 0) for side in texts]
ROWS = [(f"sentence {number}.", f"Satz {number}.") for number in range(20)]


def test_the_kth_occurrence_of_a_line_pairs_with_its_kth():
    german = Parallel(["de", "en"], [("d1", "yes"), ("d2", "alone"), ("d3", "yes"), ("d4", "yes")])
    french = Parallel(["en", "fr"], [("other", "f0"), ("yes", "f1"), ("yes", "f2")])
    joined = intersect([german, french], "en")
    assert joined.languages == ["de", "en", "fr"]
    assert list(joined.rows) == [("d1", "yes", "f1"), ("d3", "yes", "f2")]


def test_a_blank_side_goes_on_all_sides_and_is_counted(write, tmp_path):
    text = read_parallel({"de": write("de", "a\n \nc\u2028\td\n"), "en": write("en", "A\nB\nC\n")})
    outputs = {"en": tmp_path / "out.en", "de": tmp_path / "out.de"}
    write_intersection([text], "en", outputs, tmp_path / "report")
    assert [path.read_text() for path in outputs.values()] == ["A\nC\n", "a\nc d\n"]
    assert read_json(tmp_path / "report") == {"sentences": 2, "dropped_blank": 1}


def test_blank_lines_at_the_end_of_one_side_are_no_mismatch(write):
    text = read_parallel({"de": write("de", "a\n\n \n"), "en": write("en", "A")})
    assert list(text.rows) == [("a", "A")]


def test_sides_of_different_lengths_are_refused_with_both_counts(write):
    text = read_parallel({"de": write("de", "a\n" * 5), "en": write("en", "a\n" * 2)})
    with pytest.raises(BalustradeError, match=r"de has 5 lines, .*en has 2 lines"):
        list(text.rows)


def test_comtrans_gets_the_treebanks_apostrophes(write, tmp_path):
    english = "I don ' t know the Union ' s ' plan '"
    write("alignment-de-en.txt", f"Grüße\n{english}\n0-0\n".encode("latin-1"))
    write("alignment-en-fr.txt", f"{english}\nqu ' il l' a été\n0-0\n".encode("latin-1"))
    assert list(intersect(read_comtrans(tmp_path), "en").rows) == [
        ("Grüße", "I do n't know the Union 's ' plan '", "qu' il l' a été")
    ]


def test_the_split_takes_both_ends_and_keeps_evaluated_sentences_out_of_training():
    rows = [*ROWS[:5], ("another", "SATZ 0"), ("Sentence 19 !", "anders"), *ROWS[5:]]
    parts, removed = split(rows, ["`` sentence 7 . ''"], SplitSettings(2, 3, None, False, 1))
    assert parts == {"dev": ROWS[:2], "eval": ROWS[17:], "train": ROWS[2:7] + ROWS[8:17]}
    assert removed == 3


def test_the_shuffle_follows_its_seed_and_the_cap_holds():
    first, again, other = (split(ROWS, [], SplitSettings(2, 2, 9, True, s))[0] for s in (1, 1, 2))
    assert first == again != other
    assert len(set(first["train"] + first["dev"] + first["eval"])) == 9 + 2 + 2


def test_a_corpus_too_small_to_split_is_refused_with_a_size_that_works():
    with pytest.raises(BalustradeError, match=r"20 sentences.*Set both to 2 or less"):
        split(ROWS, [], SplitSettings(1000, 1000, None, True, 1))


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("en", "I can't see Mr. Li's (old) dog.", "I ca n't see Mr. Li 's ( old ) dog ."),
        ("en", 'We cannot pay "50%" & more.', 'We can not pay " 50 % " & more .'),
        ("fr", "C'est l'été, qu'il dit.", "C' est l' été , qu' il dit ."),
        ("de", "Am 17. Mai kam er, z.B. so.", "Am 17. Mai kam er , z.B. so ."),
    ],
)
def test_tokenising_and_back(language, text, words):
    assert tokenise(text, language) == words
    assert detokenise(words, language) == text


def test_curly_apostrophes_and_decomposed_accents_cut_no_word():
    assert tokenise("l’e\u0301te\u0301", "fr") == "l' été"


@pytest.fixture(scope="module")
def subwords():
    return Subwords.learn([*TEXT, "▁ a▁b <unk> </s>"], 350)


@given(st.lists(st.text(st.characters(codec="utf-8"), min_size=1), max_size=5))
@example(["@@", "▁", "a▁b", "</s>", "<unk>", "<0x41>", "EOS", "ﬁ", "½", "e\u0301", "东京", "1 0"])
def test_a_words_pieces_spell_the_word(subwords, words):
    *ids, last = subwords.encode(words)
    assert last == EOS
    assert all(index > VERSION_ID for index in ids)
    assert subwords.decode(ids) == " ".join(words)
    assert [subwords.decode(subwords.encode_word(word)) for word in words] == words


def test_frequent_words_become_one_subword(subwords):
    assert len(subwords) == 350
    assert [subwords.piece(index) for index in subwords.encode_word("the")] == ["▁the"]


@pytest.mark.parametrize("size", [280, 50_000])
def test_a_vocabulary_that_does_not_fit_is_refused_with_a_size_that_does(size):
    with pytest.raises(BalustradeError, match=r"`subwords.size` to \d+") as refusal:
        Subwords.learn(TEXT, size)
    advised = int(re.search(r"to (\d+)", str(refusal.value))[1])
    assert len(Subwords.learn(TEXT, advised)) == advised


@pytest.mark.parametrize(("size", "said"), [(280, "cannot hold"), (50_000, "too small")])
def test_a_size_that_the_user_did_not_set_changes_to_fit_and_says_so(size, said, caplog):
    caplog.set_level("INFO")
    learnt = Subwords.learn(TEXT, size, exact=False)
    assert len(learnt) != size
    assert said in caplog.text and f"so the vocabulary has {len(learnt)}" in caplog.text


MOSES = {language: MosesTokenizer(language) for language in ("de", "fr")}
PIECES = [
    "a",
    "The",
    "No.",
    "Mr.",
    "5",
    ",",
    ".",
    "...",
    "'",
    '"',
    " ",
    " ",
    " ",
    "é",
    "-",
    "l",
    "д",
]


@pytest.mark.parametrize("language", ["de", "fr"])
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=14))
def test_tokenising_by_stretches_equals_moses_on_the_whole_line(language, pieces):
    line = "".join(pieces)
    assert tokenise(line, language).split() == MOSES[language].tokenize(line, escape=False)
