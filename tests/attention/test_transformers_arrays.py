"""transformers' own output, given as arrays and tokens."""

import numpy as np
import pytest
import torch

from balustrade import BalustradeError, import_arrays, import_attention
from balustrade.attention.dump import Dump

WORDS = ["vinegrowers", "suffer", "é"]
# The tokens, and the places of those that stay. A fifth place that stays is EOS.
TOKENISERS = {
    "BERT": ("[CLS] vine ##growers suffer é [SEP]", [1, 2, 3, 4, 5]),
    "padded BERT": ("[CLS] vine ##growers suffer é [SEP] [PAD] [PAD]", [1, 2, 3, 4, 5]),
    "BERT without CLS": ("vine ##growers suffer é [SEP]", [0, 1, 2, 3, 4]),
    "RoBERTa": ("<s> vine growers Ġsuffer ĠÃ© </s>", [1, 2, 3, 4, 5]),
    "OPT": ("</s> vine growers Ġsuffer ĠÃ©", [1, 2, 3, 4]),
    "GPT-2": ("vine growers Ġsuffer ĠÃ©", [0, 1, 2, 3]),
    "XLM-R": ("<s> ▁vine growers ▁suffer ▁é </s>", [1, 2, 3, 4, 5]),
    "T5": ("▁vine growers ▁suffer ▁é </s>", [0, 1, 2, 3, 4]),
    "NLLB": ("eng_Latn ▁vine growers ▁suffer ▁é </s>", [1, 2, 3, 4, 5]),
    "mBART": ("▁vine growers ▁suffer ▁é </s> en_XX", [0, 1, 2, 3, 4]),
    "XLNet": ("<pad> ▁vine growers ▁suffer ▁é <sep> <cls>", [1, 2, 3, 4, 5]),
    "Gemma": ("<bos> vine growers ▁suffer ▁é", [1, 2, 3, 4]),
    "XLM": ("<s> vine growers</w> suffer</w> é</w> </s>", [1, 2, 3, 4, 5]),
    "BERTweet": ("<s> vine@@ growers suffer é </s>", [1, 2, 3, 4, 5]),
}
BERT = TOKENISERS["BERT"][0]


def logits(size):
    return np.random.default_rng(size).normal(size=(2, 3, size, size))


def normalised(weights):
    return weights / weights.sum(-1, keepdims=True)


def probabilities(size):
    return normalised(np.exp(logits(size)))


def words(line, extra=0, **options):
    return import_arrays([logits(len(line.split()) + extra)], [line], **options).sentence(0).words


@pytest.mark.parametrize("values", [logits, probabilities])
@pytest.mark.parametrize("name", TOKENISERS)
def test_special_tokens_go_and_pieces_form_words(name, values):
    line, kept = TOKENISERS[name]
    size = len(line.split())
    found = import_arrays([values(size)], [line])
    assert found.sentence(0).words == WORDS
    assert found.sentence(0).word_of == [0, 0, 1, 2, None][: len(kept)]
    expected = normalised(probabilities(size)[:, :, kept][..., kept])
    np.testing.assert_allclose(found.attention(0), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("line", "expected", "word_of"),
    [
        ("<s> ▁a ▁ <0xE6> <0x9D> <0xB1> ▁", ["a", "東"], [0, 1, 1, 1, 1, 1]),
        ("a Ġ æĿ ± Ġb Ċ c", ["a", "東", "b", "c"], None),
        ("[CLS] # # a", ["#", "#", "a"], [0, 1, 2]),
    ],
)
def test_bytes_form_characters_and_a_lone_space_is_no_word(line, expected, word_of):
    options = {} if word_of else {"subwords": "bytes"}
    sentence = import_arrays([logits(len(line.split()))], [line], **options).sentence(0)
    assert (sentence.words, sentence.word_of) == (expected, word_of or [0, 1, 1, 1, 2, 3, 3])


@pytest.mark.parametrize("part", [slice(1, None), slice(1, -1), slice(None, -1)])
def test_sliced_probabilities_are_renormalised(part, caplog):
    found = import_arrays([probabilities(6)[..., part, part]], [BERT.split()[part]])
    kept = slice(1, part.stop)
    assert found.sentence(0).words == WORDS
    expected = normalised(probabilities(6)[..., kept, kept])
    np.testing.assert_allclose(found.attention(0), expected, rtol=1e-6)
    assert "sum to less than 1" in caplog.text


def test_the_tokens_may_keep_the_special_ones_if_the_arrays_lost_them_all():
    assert words(BERT, extra=-2) == WORDS


def test_a_row_that_gave_all_to_cls_attends_to_itself():
    array = np.zeros((1, 1, 3, 3))
    array[..., 0] = 1
    assert import_arrays([array], ["[CLS] a b"]).attention(0).tolist() == [[[[1, 0], [0, 1]]]]


def test_a_tuple_of_layers_with_a_batch_axis_and_its_npz_file(tmp_path, write):
    layers = tuple(torch.tensor(each[None], requires_grad=True) for each in probabilities(6))
    expected = import_arrays([probabilities(6)], [BERT]).attention(0)
    assert (import_arrays([layers], [BERT.split()]).attention(0) == expected).all()
    rounded = import_arrays([[layer.bfloat16() for layer in layers]], [BERT])
    np.testing.assert_allclose(rounded.attention(0), expected, atol=0.01)
    np.savez(tmp_path / "a.npz", probabilities(6)[:, None])
    import_attention(tmp_path / "a.npz", write("tokens", BERT), tmp_path / "dump.h5")
    with Dump(tmp_path / "dump.h5") as dump:
        assert (dump.attention(0) == expected).all()


@pytest.mark.parametrize("extra", [0, 1])
@pytest.mark.parametrize(
    "line",
    [
        "a [CLS] ## ▁ Ġ </s> <s> @@ b",
        "we do n't use ##tags",
        "a ▁b c",
        "Ġanni u Ġorġ marru",
        "en_US is a locale",
        "</s> is not <s> here",
    ],
)
def test_words_that_only_look_like_markup_stay_text(line, extra):
    assert words(line, extra) == line.split()


def test_the_authors_format_has_no_special_tokens():
    assert words("<s> a ##b </s>", extra=1) == ["<s>", "a", "##b", "</s>"]
    assert words("a@@ b ##c d@@ e ##f") == ["ab", "##c", "de", "##f"]
    assert words(BERT, subwords="authors") == BERT.split()


def test_all_sentences_together_show_what_one_does_not():
    lines = ["a b </s>", "c@@ d </s>"]
    assert import_arrays([logits(3)] * 2, lines).sentence(0).word_of == [0, 1, None]
    lines = ["a ##b c", "d ##e ##f"]
    assert import_arrays([logits(3)] * 2, lines).sentence(0).words == ["ab", "c"]
    lines = ["a b </s>", "c d e", "f g h"]
    assert import_arrays([logits(3)] * 3, lines).sentence(0).words == ["a", "b", "</s>"]


@pytest.mark.parametrize(
    ("array", "line", "message"),
    [
        (logits(3), "see ##this tag", "cannot be told.*`wordpiece`"),
        (logits(3), "a b </s>", "cannot be told.*special token"),
        (logits(5), BERT, "5 positions for 6 subwords"),
        (logits(4), "▁a b ▁c", "4 positions for 3 subwords.*special tokens too"),
        (logits(5), "[CLS] a [SEP] b [SEP]", "one sentence at a time"),
        (logits(2), "[CLS] [SEP]", "only special tokens"),
        (logits(4), "<s> a Ġæ </s>", "no whole characters"),
        (probabilities(6)[..., 1:], BERT, "square"),
        (np.stack([probabilities(6)] * 2), BERT, "a batch"),
        (probabilities(6).swapaxes(2, 3), BERT, "transposed"),
        (probabilities(6) * (logits(6) > -1.3) / 0.9, BERT, "dropout"),
    ],
)
def test_what_cannot_be_told_is_refused(array, line, message):
    with pytest.raises(BalustradeError, match=f"sentence 1: .*{message}"):
        import_arrays([array], [line])


@pytest.mark.parametrize("sentences", [1, 2])
def test_a_tuple_of_layers_is_not_taken_for_sentences(sentences):
    layers = (torch.tensor(probabilities(6)[:sentences]),) * 2
    with pytest.raises(BalustradeError, match="an item for each sentence"):
        import_arrays(layers, [BERT] * sentences)


def test_the_settings_settle_what_cannot_be_told():
    assert words("see ##this tag", subwords="wordpiece") == ["seethis", "tag"]
    array = np.array([[[[0.0, 0.5], [0.6, 0.6]]]])
    for values, weights in ("probabilities", array), ("logits", np.exp(array)):
        found = import_arrays([array], ["a b"], values=values).attention(0)
        np.testing.assert_allclose(found, normalised(weights), rtol=1e-6)
    with pytest.raises(BalustradeError, match="negative"):
        import_arrays([logits(2)], ["a b"], values="probabilities")


DECODED = ["<|endoftext|>", "Vine", "growers", " lost", " ", "40", " v", "ines"]


def test_decoded_tokens_start_a_word_with_a_space(tmp_path, write):
    expected = ["Vinegrowers", "lost", "40", "vines"]
    found = import_arrays([logits(8)], [DECODED]).sentence(0)
    assert (found.words, found.word_of) == (expected, [0, 0, 1, 2, 2, 3, 3])
    np.savez(tmp_path / "a.npz", logits(8), logits(4))
    files = tmp_path / "a.npz", write("tokens", " ".join(DECODED) + "\nThey  did  not  care\n")
    with pytest.raises(BalustradeError, match=r"tokens, from line 1 on: .* to `decoded`"):
        import_attention(*files, tmp_path / "a.h5")
    import_attention(*files, tmp_path / "a.h5", subwords="decoded")
    with Dump(tmp_path / "a.h5") as dump:
        assert dump.sentence(0) == found


def test_a_decoded_token_that_lost_a_part_of_its_character_is_refused():
    with pytest.raises(BalustradeError, match="convert_ids_to_tokens"):
        import_arrays([logits(3)], [["To", " \ufffd", "\ufffd"]])


@pytest.mark.parametrize("line", ["a  b  c", "a  b c d", "a@@ b  c  d"])
def test_doubled_spaces_that_mark_no_words_change_nothing(line):
    assert words(line) == words(" ".join(line.split()))
