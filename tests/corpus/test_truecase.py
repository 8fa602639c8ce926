import pytest
from sacremoses import MosesTruecaser

from balustrade import BalustradeError, attend, translate
from balustrade.corpus.subwords import Subwords
from balustrade.corpus.tokenise import Truecaser, recase, tokenise
from balustrade.nmt.translator import Translator
from balustrade.support.text import read_lines
from helpers.paths import STORED

TEXT = ["The dog sees the US .", "Anna asks us , and us alone .", "Dogs like Anna : The end"]


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("The dog sees Anna .", "the dog sees Anna ."),
        ("Anna sees the US", "Anna sees the US"),  # a name, and a form that has been seen
        ("Us ! THE DOG", "us ! the dog"),
        ('" ( The dog ) " The', '" ( the dog ) " the'),
        ("Dogs Bark", "Dogs Bark"),  # never seen inside a sentence
        ("<b> a|b &amp;", "<b> a|b &amp;"),
        ("", ""),
    ],
)
def test_a_first_word_gets_the_case_that_it_has_inside_sentences(given, wanted):
    assert Truecaser.learn(TEXT)(given.split()) == wanted.split()


def test_recasing_gives_each_sentence_a_capital():
    assert " ".join(recase(['"', "the", "uS", ".", "eBay"])) == '" The uS . EBay'


def test_first_words_of_europarl_agree_with_moses(real_data):
    raw = [*read_lines(real_data / "europarl/three-way.de.gz")][:1500]
    lines = [tokenise(line, "de") for line in raw]
    ours, moses = Truecaser.learn(lines), MosesTruecaser()
    moses.train([line.split() for line in lines])
    firsts = [(ours(line.split())[0], moses.truecase(line)[0]) for line in lines]
    assert sum(a == b for a, b in firsts) >= 0.99 * len(lines)
    assert sum(a.islower() for a, _ in firsts) > 0.8 * len(lines)


def test_version_3_of_the_translator_truecases_what_it_reads_and_keeps_the_words():
    folder = STORED / "translator-3"
    attention = attend(folder, sentences=["The dog", "the dog"])
    assert attention.sentence(0).words == ["The", "dog"]
    assert attention.sentence(0).subwords == attention.sentence(1).subwords
    assert (attention.attention(0) == attention.attention(1)).all()
    translator = Translator.load(folder)
    assert translator.decode(translator.target_subwords.encode(["der", "König"])) == "Der König"
    first, second = translate(folder, ["The dog", "the dog"], max_length=12)
    assert first == second


def test_an_untrained_translator_needs_the_language_to_truecase(tmp_path):
    stored = Translator.load(STORED / "translator-3")
    Translator(stored.model, stored.subwords, {}, stored.target_subwords, stored.truecasers).save(
        tmp_path / "untrained"
    )
    with pytest.raises(BalustradeError, match="give the `language`, one of en, de"):
        attend(tmp_path / "untrained", sentences=["The dog"])
    read = {
        language: attend(tmp_path / "untrained", sentences=["The"], language=language).sentence(0)
        for language in ("en", "de")
    }
    assert read["en"].subwords[0] == "▁the" != read["de"].subwords[0]


@pytest.mark.parametrize(("longest", "pieces"), [(16, 3), (None, 1)])
def test_a_piece_may_be_of_any_length(longest, pieces):
    word = "Donaudampfschifffahrtsgesellschaftskapitän"
    subwords = Subwords.learn([word], 40_000, exact=False, longest_piece=longest)
    assert pieces <= len(subwords.encode_word(word)) <= 2 * pieces - 1
