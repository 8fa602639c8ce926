from dataclasses import replace
from statistics import mean

import pytest

from balustrade.study.references import choose_references, share_in_corpus
from balustrade.study.subjects import Skipped
from balustrade.treebanks.reference import Reference

WORDS = [[], ["the"] * 4, ["le", "le"], ["the"] * 3, ["the"], ["der"]]
REFERENCES = [Reference.of(words, []) for words in WORDS]


def test_the_first_sentences_within_the_limit_are_scored():
    lengths = [lambda words, _text: len(words)]
    chosen, skipped = choose_references(REFERENCES, lengths, ["Le le."], sentences=2, max_length=3)
    assert chosen == REFERENCES[3:5]
    assert skipped == Skipped(failed_parse=1, too_long=1, in_training=1)


def test_a_sentence_is_in_the_corpus_however_it_is_tokenised():
    assert share_in_corpus(REFERENCES[2:], ["Le, le.", "the the", "Le le"]) == 1 / 4


def test_a_sample_of_a_treebank_that_is_sorted_by_length_has_its_mean_length_throughout():
    trees = [Reference.of(["w"] * (1 + number // 100), []) for number in range(4000)]
    chosen, _ = choose_references(trees, [], [], 300, 256, sample_seed=1)
    assert len({*map(id, chosen)}) == 300
    for part in chosen[:100], chosen[100:]:
        assert mean(len(tree.words) for tree in part) == pytest.approx(20.5, abs=3)
    assert choose_references(trees, [], [], 300, 256, sample_seed=1)[0] == chosen
    assert choose_references(trees, [], [], 300, 256, sample_seed=2)[0] != chosen


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize(
    ("parts", "wanted"),
    [
        (["dev", "test", "train"], ["train"] * 2 + ["test"] * 4),
        (["dev", "train"], ["train"] * 2 + ["dev"] * 4),
        (["test"], ["test"] * 6),
    ],
)
def test_a_treebank_with_parts_is_fitted_on_train_and_scored_on_test_or_dev(parts, wanted, seed):
    trees = [replace(Reference.of(["w"], []), part=part) for part in parts for _ in range(10)]
    chosen, _ = choose_references(trees, [], [], 6, 256, fitting=2, sample_seed=seed)
    assert [tree.part for tree in chosen] == wanted
