from balustrade.jobs.references import choose_references, share_in_corpus
from balustrade.results.subjects import Skipped
from balustrade.syntax.reference import Reference

WORDS = [[], ["the"] * 4, ["le", "le"], ["the"] * 3, ["the"], ["der"]]
REFERENCES = [Reference.of(words, []) for words in WORDS]


def test_the_first_sentences_within_the_limit_are_scored():
    lengths = [lambda words, _text: len(words)]
    chosen, skipped = choose_references(REFERENCES, lengths, ["Le le."], sentences=2, max_length=3)
    assert chosen == REFERENCES[3:5]
    assert skipped == Skipped(failed_parse=1, too_long=1, in_training=1)


def test_a_sentence_is_in_the_corpus_however_it_is_tokenised():
    assert share_in_corpus(REFERENCES[2:], ["Le, le.", "the the", "Le le"]) == 1 / 4
