"""Models that read a tag for the sentence's language."""

import numpy as np
import pytest
import torch
import transformers as hf

from balustrade import BalustradeError, attend
from helpers import tagging_models

SENTENCE = "der Wolf"
GERMAN = {"nllb": "deu_Latn", "m2m100": "de", "mbart": "de_DE", "mbart50": "de_DE"}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagging")
    return {family: tagging_models.build(family, folder / family) for family in GERMAN}


def read(model, **options):
    return attend(model, sentences=[SENTENCE], threads=1, **options)


@pytest.mark.parametrize("family", GERMAN)
def test_the_model_reads_the_sentences_language_and_the_tag_is_no_word(models, family):
    folder = models[family]
    tokeniser = hf.AutoTokenizer.from_pretrained(folder, src_lang=GERMAN[family])
    encoder = hf.AutoModel.from_pretrained(folder, attn_implementation="eager").get_encoder()
    ids = tokeniser(SENTENCE, return_tensors="pt").input_ids
    full = torch.cat(encoder(input_ids=ids, output_attentions=True).attentions).detach().numpy()
    untagged = slice(None, -1) if family == "mbart" else slice(1, None)
    expected = full[..., untagged, untagged]

    found = read(folder, language="de")
    assert found.sentence(0).subwords == [*"▁der▁Wolf", "EOS"]
    np.testing.assert_allclose(found.attention(0), expected / expected.sum(-1)[..., None], 1e-4)
    assert not np.allclose(read(folder, language="en").attention(0), found.attention(0))
    with pytest.raises(BalustradeError, match="reads a tag for the sentence's language"):
        read(folder)


def test_a_language_can_be_named_in_several_ways_and_a_loaded_tokeniser_is_left_alone(models):
    folder = models["nllb"]
    loaded = hf.AutoModel.from_pretrained(folder), hf.AutoTokenizer.from_pretrained(folder)
    expected = read(loaded, language="deu_Latn").attention(0)
    for options in {"language": "de_AT"}, {"language": "deu"}, {"tokenise": "de"}:
        assert (read(loaded, **options).attention(0) == expected).all()
    assert loaded[1].src_lang == "eng_Latn"
    loaded[1].src_lang = "deu_Latn"
    assert (read(loaded).attention(0) == expected).all()


@pytest.mark.parametrize(
    ("language", "message"),
    [("zh", "has 2 tags .*: zho_Hans, zho_Hant$"), ("tlh", "has no tags"), ("German", "has no")],
)
def test_a_language_without_exactly_one_tag_is_refused(models, language, message):
    with pytest.raises(BalustradeError, match=message):
        read(models["nllb"], language=language)
