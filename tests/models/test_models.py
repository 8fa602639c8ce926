"""Dumps from Hugging Face models, and from our own translators."""

import json
import shutil

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from balustrade import BalustradeError, attend, evaluate, extract
from balustrade.attention.dump import Dump
from balustrade.models.hub import fetch_model
from balustrade.models.pretrained import keep_positions
from helpers import tiny_models
from helpers.commands import command
from helpers.examples import lacking
from helpers.paths import STORED

TRANSLATOR = STORED / "translator-1"
PLAIN = "the old farmer sees the baker ."
ODD = [
    "</s>",
    "<s>",
    "EOS",
    "▁",
    "@@",
    "\u200b",
    "东京",
    "´",
    "ﬁ…",
    "cafe\u0301",
    "10\xa0000",
    "(",
    "😀",
]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    return {family: tiny_models.build(family, folder / family) for family in tiny_models.FAMILIES}


@pytest.fixture
def dumped(tmp_path):
    def run(model, *sentences, **options):
        attend(model, tmp_path / "dump.h5", sentences=sentences, threads=1, **options)
        with Dump(tmp_path / "dump.h5") as dump:
            return [(dump.sentence(i), dump.attention(i)) for i in range(len(dump))]

    return run


def spelt(sentence):
    """The words as their subwords spell them."""
    words = [""] * len(sentence.words)
    for piece, word in zip(sentence.subwords, sentence.word_of, strict=True):
        if word is not None:
            words[word] += piece.lstrip("▁Ġ#")
    return words


@pytest.mark.parametrize("family", tiny_models.FAMILIES)
def test_the_dump_is_the_models_attention_without_its_special_tokens(models, dumped, family):
    prefix = {"t5": "translate :", "marian": ">>de<<"}.get(family, "")
    (sentence, attention), _ = dumped(models[family], PLAIN, "the wolf", prefix=prefix, sink=False)
    assert spelt(sentence) == sentence.words == PLAIN.split()
    assert (sentence.subwords[-1] == "EOS") == (sentence.word_of[-1] is None) == (family != "gpt2")

    tokeniser = transformers.AutoTokenizer.from_pretrained(models[family])
    model = transformers.AutoModel.from_pretrained(models[family], attn_implementation="eager")
    model = model.get_encoder() if model.config.is_encoder_decoder else model
    ids = tokeniser(f"{prefix} {PLAIN}".strip(), return_tensors="pt").input_ids
    full = torch.cat(model(input_ids=ids, output_attentions=True).attentions).detach().numpy()
    end = ids.shape[1] - (family == "mbart")  # its language tag comes after EOS
    own = slice(end - len(sentence.subwords), end)
    expected = full[:, :, own, own] / full[:, :, own, own].sum(-1, keepdims=True)
    np.testing.assert_allclose(attention, expected, atol=1e-5)
    assert np.triu(attention, 1).any() == (family != "gpt2")


@pytest.mark.parametrize("family", tiny_models.FAMILIES)
def test_odd_words_stay_words_and_shift_no_others(models, dumped, family):
    for sentence, _ in dumped(models[family], *(["wolf", word, "baker", word] for word in ODD)):
        assert sentence.words[1] == sentence.words[3] in ODD
        assert spelt(sentence)[::2] == ["wolf", "baker"]
        assert sentence.word_of.count(None) == (family != "gpt2")


def test_a_row_left_empty_attends_to_itself():
    attention = np.array([[[[1, 0, 0], [1, 0, 0], [0.5, 0.375, 0.125]]]], np.float32)
    assert keep_positions(attention, [1, 2])[0, 0].tolist() == [[1, 0], [0.75, 0.25]]


@pytest.mark.parametrize("family", ["roberta", "gpt2"])
def test_long_and_failed_sentences_keep_their_places(models, tmp_path, write, caplog, family):
    trees = write("trees", f"(S {'wolf ' * 70}) (()) (S the (X old wolf))")
    assert attend(models[family], tmp_path / "dump.h5", reference=trees) == 3
    assert "1 sentences are over 256 subwords, or the model's own limit" in caplog.text
    found = [tree.tokens for tree in extract(tmp_path / "dump.h5", protocol="words")]
    assert found == [[], [], ["the", "old", "wolf"]]
    scores = evaluate(tmp_path / "dump.h5", trees)
    assert (scores.sentences, scores.skipped) == (1, 2)


@pytest.mark.parametrize(
    ("source", "words"), [("reference", "the 5 % wolf"), ("text", "the $ 5 wolf")]
)
def test_punctuation_can_be_kept_from_the_model(models, tmp_path, write, source, words):
    tree = "(S (DT the) (NP ($ $) (CD 5) (NN %)) (, ,) (NN wolf) (. .))"
    files = {"reference": write("trees", tree), "text": write("text", "the $ 5 % , wolf .")}
    attend(models["bert"], tmp_path / "dump.h5", **{source: files[source]}, strip_punctuation=True)
    assert next(extract(tmp_path / "dump.h5", protocol="words")).tokens == words.split()
    scores = evaluate(tmp_path / "dump.h5", files["reference"], protocol="words")
    assert (scores.sentences, "punctuation:stripped" in scores.signature) == (1, True)


def test_the_untrained_control_is_seeded(models, dumped):
    own, first, again, other = (
        dumped(models["bert"], PLAIN, untrained=s)[0][1] for s in (None, 1, 1, 2)
    )
    assert (first == again).all()
    assert not (first == other).all()
    assert np.abs(own - first).max() > 0.1


def test_a_model_that_cannot_be_used_is_refused(models, dumped, tmp_path):
    folder = shutil.copytree(models["bert"], tmp_path / "model")
    path = folder / "model.safetensors"
    weights = safetensors.torch.load_file(path)
    safetensors.torch.save_file({k: v for k, v in weights.items() if "layer.1." not in k}, path)
    with pytest.raises(BalustradeError, match=r"lacks weights, such as encoder\.layer\.1"):
        dumped(folder, PLAIN)
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(BalustradeError, match="transformers cannot load it"):
        dumped(folder, PLAIN)
    with pytest.raises(BalustradeError, match="transformers cannot load it"):
        dumped(tmp_path / "absent", PLAIN)


def test_the_command_reads_raw_text_from_standard_input(tmp_path):
    options = "--text", "-", "--tokenise", "en", "-o", tmp_path / "dump.h5"
    assert command("attend", "--model", TRANSLATOR, *options, input="I don't.\n").returncode == 0
    assert next(extract(tmp_path / "dump.h5", protocol="words")).tokens == ["I", "do", "n't", "."]


@given(
    st.lists(
        st.text(min_size=1, max_size=4).filter(str.strip) | st.sampled_from(ODD),
        min_size=1,
        max_size=6,
    )
)
def test_any_words_survive_bpe_and_a_dump(tmp_path_factory, words):
    path = tmp_path_factory.getbasetemp() / "words.h5"
    attend(TRANSLATOR, path, sentences=[words], threads=1)
    (tree,) = extract(path, protocol="words", threads=1)
    assert json.loads(tree.to_json())["tokens"] == words


@pytest.mark.long
def test_a_real_model(tmp_path, write):
    try:
        fetch_model("FacebookAI/roberta-base")
    except BalustradeError as error:
        lacking(f"needs a download: {error}")
    trees = write(
        "trees",
        "(S (NP The old farmer) (VP sold (NP his last horse) (PP to (NP a neighbour))) .)"
        "(S (NP Prices (PP of (NP fresh fruit))) (VP rose (PP in (NP the northern towns))) .)"
        "(S (NP She) (VP said (SBAR that (S (NP the committee) (VP had (VP read (NP it)))))) .)",
    )
    attend("FacebookAI/roberta-base", tmp_path / "dump.h5", reference=trees)
    assert next(extract(tmp_path / "dump.h5")).tokens[:3] == ["The", "Ġold", "Ġfarmer"]
    options = {"protocol": "standard", "method": "cohesion"}
    real, random = (
        evaluate(tmp_path / "dump.h5", trees, **options, control=c) for c in (None, "random")
    )
    assert real.f1 > random.f1 + 0.15
