"""A model reads a sentence with its own spaces, and a subword may then be in several words."""

import numpy as np
import pytest
import tokenizers
import torch
import transformers as hf

import balustrade
from balustrade import BalustradeError, attend
from balustrade.models.pretrained import keep_positions
from helpers import tiny_models
from helpers.commands import command
from helpers.paths import STORED
from helpers.tiny_models import POSITIONS, SIZES

PIECES = ["<unk>", "▁", "我", "的猫", "的", "猫", "睡", "觉", "。", "▁the", "▁dog", "'s", "."]
ROW = "{}\t{}\t_\tX\t_\t_\t{}\tdep\t_\t{}\n"
CHINESE = ["我", "的", "猫", "睡觉", "。"]


@pytest.fixture(scope="module")
def model():
    """A causal model. Its subword 的猫 has two words, and each space is a subword or in one."""
    cutter = tokenizers.Tokenizer(tokenizers.models.Unigram([(p, -1.0) for p in PIECES], 0))
    cutter.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    torch.manual_seed(0)
    config = hf.LlamaConfig(**SIZES, **POSITIONS, vocab_size=len(PIECES), initializer_range=0.5)
    network = hf.AutoModel.from_config(config, attn_implementation="eager").eval()
    return network, hf.PreTrainedTokenizerFast(tokenizer_object=cutter, unk_token="<unk>")


@pytest.fixture
def treebank(write):
    rows = (ROW.format(i + 1, word, i, "SpaceAfter=No") for i, word in enumerate(CHINESE))
    return write("zh.conllu", "".join(rows))


def test_the_model_reads_the_text_and_words_share_a_subword(model, treebank, caplog):
    found = attend(model, reference=treebank, as_written=True, sink=False)
    assert not caplog.text
    assert found.sentence(0).words == CHINESE
    assert found.sentence(0).subwords == ["▁", "我", "的猫", "的猫", "睡", "觉", "。"]
    assert found.sentence(0).word_of == [0, 0, 1, 2, 3, 3, 4]
    ids = model[1]("我的猫睡觉。", return_tensors="pt").input_ids
    own = torch.cat(model[0](ids, output_attentions=True).attentions).detach().numpy()
    together = np.add.reduceat(found.attention(0), [0, 1, 2, 4, 5, 6], axis=-1)
    np.testing.assert_allclose(together, own[:, :, [0, 1, 2, 2, 3, 4, 5]], atol=1e-6)
    assert found.causal


def test_the_copies_of_a_subword_share_its_column():
    attention = np.array([[[[1, 0, 0], [0.25, 0.5, 0.25], [0.25, 0.5, 0.25]]]], np.float32)
    found = keep_positions(attention, [1, 1, 2])[0, 0]
    np.testing.assert_allclose(found * 3, [[2, 0, 1], [0, 2, 1], [1, 1, 1]], atol=1e-6)


def test_our_spaces_in_a_script_without_any_get_one_warning(model, caplog):
    attend(model, sentences=["the dog", "the dog 猫"])
    assert not caplog.text
    found = attend(model, sentences=[CHINESE, CHINESE])
    assert found.sentence(0).subwords.count("▁") == len(CHINESE)
    assert caplog.text.count("`--as-written`") == 1


@pytest.mark.parametrize(
    ("line", "tokenise", "subwords"),
    [
        ("the  dog’s.", "en", "▁the ▁dog 's ."),
        ("the dog 's .", None, "▁the ▁dog ▁ 's ▁ ."),
        ("我 的 猫 。", None, "▁ 我 的猫 的猫 。"),  # these spaces only segment it
    ],
)
def test_raw_text_has_its_own_spaces(model, line, tokenise, subwords):
    found = attend(model, sentences=[line], tokenise=tokenise, as_written=True)
    assert found.sentence(0).subwords == subwords.split()


def test_trees_without_a_text_keep_our_spaces_with_a_warning(model, write, caplog):
    trees = write("trees.mrg", "(S (NP the dog) .) (S (NP the dog) .)")
    found = attend(model, reference=trees, as_written=True)
    assert found.sentence(0).subwords == ["▁the", "▁dog", "▁", "."]
    assert caplog.text.count("text as written is unknown") == 1


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
def test_each_kind_of_subword_finds_its_word(family, tmp_path):
    folder, line = tiny_models.build(family, tmp_path / family), "the (wolf), sees é!"
    options = {"tokenise": "en", "prefix": "translate :", "as_written": True}
    sentence = attend(folder, sentences=[line], **options).sentence(0)
    assert sentence.words == ["the", "(", "wolf", ")", ",", "sees", "é", "!"]
    pieces = [*zip(sentence.subwords, sentence.word_of, strict=True)]
    spelt = ["".join(p.lstrip("▁Ġ#") for p, word in pieces if word == i) for i in range(6)]
    assert spelt == sentence.words[:6]
    tokeniser = hf.AutoTokenizer.from_pretrained(folder)
    whole = tokeniser.convert_ids_to_tokens(tokeniser(f"translate : {line}").input_ids)
    assert sentence.subwords[:-1] == whole[-len(pieces) : -1]


def test_a_model_that_cannot_tell_characters_is_refused(tmp_path):
    for folder in STORED / "translator-1", tiny_models.build("marian", tmp_path / "marian"):
        with pytest.raises(BalustradeError, match="`as_written`"):
            attend(folder, sentences=["the dog"], as_written=True)


def test_a_parser_keeps_its_spacing(model, treebank, tmp_path, caplog):
    for part in model:
        part.save_pretrained(tmp_path / "model")
    read = {}
    for name, flag in ("spaced", []), ("written", ["--as-written"]):
        given = "--model", "model", "--reference", treebank, "--no-sink", "-o", f"{name}.h5"
        assert command("attend", *given, *flag, cwd=tmp_path).returncode == 0
        dump = tmp_path / f"{name}.h5"
        balustrade.fit(dump, treebank, tmp_path / f"{name}.json", protocol="dependency")

    def parse(name, **options):
        with model[0].embed_tokens.register_forward_pre_hook(lambda _, ids: read.update(ids=ids)):
            given = {"sentences": ["我 的 猫"], "model": model} | options
            assert len(next(balustrade.parse(tmp_path / f"{name}.json", **given)).tokens) == 3
        return "".join(PIECES[id_] for id_ in read["ids"][0][0])

    assert (parse("spaced"), parse("written")) == ("▁我▁的▁猫", "▁我的猫")
    assert not caplog.text
    assert parse("spaced", as_written=True) == "▁我的猫"
    assert "was fitted without `as_written`" in caplog.text
    with pytest.raises(BalustradeError, match="fitted on attention with `as_written`"):
        next(balustrade.extract(tmp_path / "spaced.h5", parser=tmp_path / "written.json"))
