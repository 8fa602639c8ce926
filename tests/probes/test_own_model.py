"""A parser reads only the model that it was fitted on, unless the user says otherwise."""

import json
import shutil

import pytest
import safetensors.torch

import balustrade
from balustrade import BalustradeError
from balustrade.attention.settings import ModelSettings
from balustrade.models.loading import identity_of, open_network
from balustrade.probes.stored import read_parser
from helpers.commands import command
from helpers.paths import STORED

LINE = "the old farmer sees the wolf."
PARSER = STORED / "parser-3-bert.json"


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(STORED / "bert", tmp_path / "copy")


def change_weights(model, name):
    weights = safetensors.torch.load_file(model / "model.safetensors")
    weights[f"encoder.layer.0.attention.{name}"] += 0.5
    safetensors.torch.save_file(weights, model / "model.safetensors")


def heads(parser, model, **options):
    return next(balustrade.parse(parser, sentences=[LINE], model=model, **options)).heads


@pytest.mark.parametrize("parser", ["1-translator", "1-bert", "2-bert", "3-bert"])
def test_a_parser_of_each_version_still_matches_its_own_model(parser):
    own = STORED / ("bert" if "bert" in parser else "translator-1")
    assert heads(STORED / f"parser-{parser}.json", own) == [3, 3, 0, 3, 3, 3, 3]


def test_a_parser_of_an_earlier_version_still_refuses_other_weights(model):
    change_weights(model, "self.query.weight")
    with pytest.raises(BalustradeError, match="its weights differ"):
        heads(STORED / "parser-1-bert.json", model)


@pytest.mark.parametrize("name", ["self.query.bias", "output.LayerNorm.weight"])
def test_other_biases_and_norms_are_refused_unless_the_user_allows_them(model, name):
    def check_for_masking():
        with open_network(model, ModelSettings(str(model)), "cpu", 1) as network:
            read_parser(PARSER).check_weights(identity_of(network, "copy"))

    check_for_masking()
    change_weights(model, name)
    with pytest.raises(BalustradeError, match=r"is for the model bert#\w+, and not for copy"):
        check_for_masking()
    given = "parse", "--parser", PARSER, "--model", model
    refused, allowed = command(*given, input=LINE), command(*given, "--other-weights", input=LINE)
    assert refused.returncode == 1 and "its weights differ" in refused.stderr
    assert "--other-weights" in refused.stderr
    assert allowed.returncode == 0 and "\tfarmer\t" in allowed.stdout


@pytest.mark.parametrize("change", ["ids", "case"])
def test_another_tokeniser_is_refused_also_with_other_weights(model, change):
    tokeniser = json.loads((model / "tokenizer.json").read_text())
    ids = tokeniser["model"]["vocab"]
    if change == "ids":
        ids["x"], ids["!"] = ids["!"], ids["x"]
    else:
        tokeniser["normalizer"]["lowercase"] = False
    (model / "tokenizer.json").write_text(json.dumps(tokeniser))
    with pytest.raises(BalustradeError, match="its tokeniser differs"):
        heads(PARSER, model, other_weights=True)
    assert heads(PARSER, model, tokeniser=STORED / "bert") == heads(PARSER, STORED / "bert")


def test_another_prefix_is_refused(model):
    attention = balustrade.attend(model, sentences=[LINE], as_written=True)
    with pytest.raises(BalustradeError, match="its `prefix` is '', and not 'x'"):
        next(balustrade.extract(attention, parser=PARSER))


def test_other_weights_must_have_the_same_shape(model):
    config = json.loads((model / "config.json").read_text())
    (model / "config.json").write_text(json.dumps(config | {"num_attention_heads": 4}))
    with pytest.raises(BalustradeError, match="its layers or heads differ"):
        heads(PARSER, model, other_weights=True)


def test_a_model_that_has_moved_is_asked_for(model, tmp_path):
    fitted = balustrade.fit(balustrade.attend(model, sentences=[LINE]))
    moved = model.rename(tmp_path / "moved")
    with pytest.raises(BalustradeError, match="has moved, say where to with `--model`"):
        next(balustrade.parse(fitted, sentences=[LINE]))
    assert len(next(balustrade.parse(fitted, sentences=[LINE], model=moved)).tokens) == 6


@pytest.mark.parametrize("weight", [1e39, -3e38])
def test_a_weight_that_would_overflow_is_refused(write, weight):
    record = json.loads(PARSER.read_text())
    record["weights"]["dependent to head"][1] = weight
    with pytest.raises(BalustradeError, match=r"no whole parser \(`weights.dependent to head.1`"):
        read_parser(write("parser.json", json.dumps(record)))
