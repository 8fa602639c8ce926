"""Jobs ask for what their own model needs."""

import json

import pytest
import transformers

from balustrade.pipeline.plan import Plan, Site, Wildcards
from balustrade.pipeline.pretrained import LARGE, Location, ModelSize, model_size
from balustrade.support.files import write_json
from helpers import tiny_models
from helpers.projects import load_config

SEVEN_BILLION = 7_000_000_000


def seven_billion(folder):
    """A model's files in bfloat16, with a hole where the weights would be."""
    write_json(folder / "config.json", {"num_hidden_layers": 32, "num_attention_heads": 32})
    about = {"dtype": "BF16", "shape": [70_000, 100_000], "data_offsets": [0, 2 * SEVEN_BILLION]}
    header = json.dumps({"weights": about}).encode()
    with (folder / "model.safetensors").open("wb") as file:
        file.write(len(header).to_bytes(8, "little") + header)
        file.truncate(file.tell() + 2 * SEVEN_BILLION)
    return folder


@pytest.mark.parametrize("family", ["bert", "t5", "bart", "gpt2"])
def test_the_size_is_that_of_the_loaded_model(family, tmp_path):
    folder = tiny_models.build(family, tmp_path / family)
    weights = transformers.AutoModel.from_pretrained(folder).num_parameters()
    assert model_size(Location(str(folder), None)) == ModelSize(weights, heads=4, states=3 * 16)


def test_torchs_own_files_count_by_their_precision(write, tmp_path):
    write("config.json", '{"n_layer": 3, "n_head": 5, "n_embd": 10, "torch_dtype": "float16"}')
    write("pytorch_model.bin", bytes(1000))
    assert model_size(Location(str(tmp_path), None)) == ModelSize(500, 15, states=40)


def test_memory_follows_the_model_once_it_is_fetched_and_its_precision(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    half = {"model": "us/big", "name": "half", "precision": "bfloat16"}
    config = load_config({"pretrained": ["us/big", half], "pools": {"both": ["big", "half"]}})
    plan = Plan({"base": config}, Site())

    def sizes(system):
        return plan.sizes(Wildcards(variant="", language="en", system=system))

    assert sizes("big").model == LARGE
    record = {"folder": str(seven_billion(tmp_path / "cache"))}
    for name in "big", "half":
        write_json(f"results/demo/downloads/pretrained.{name}.json", record)
    for system, gigabytes in ("big", 28), ("big.rand.init", 28), ("half", 14):
        assert gigabytes < sizes(system).pretrained().mem_mb(1) / 1000 < 1.25 * gigabytes + 7.5
    assert [sizes(name).heads for name in ("big", "both", "en-de")] == [1024, 2048, 16]
    assert not plan.small_dumps
    assert Plan({"base": load_config({})}, Site()).small_dumps
