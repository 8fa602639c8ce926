"""The config of a run that was given none."""

import pytest
import yaml

from balustrade.pipeline.launch import write_config
from balustrade.pipeline.loading import demo_config, load_configs
from balustrade.pipeline.variants import BASE
from helpers.paths import ROOT
from helpers.projects import load_config

DEFAULTS = ROOT / "config/config.yaml"


@pytest.fixture
def no_hub(monkeypatch, tmp_path, server):
    monkeypatch.setattr("os.environ", {})
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    address = f"{server.url}/{{repo_id}}/{{revision}}/{{filename}}"
    monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", address)
    return server


def config_with(defaults):
    return load_configs(demo_config(ROOT / "config/demo.yaml", defaults), defaults)[BASE]


def test_the_demo_goes_on_without_the_hub(no_hub):
    assert config_with(DEFAULTS).pretrained == []
    assert no_hub.requested == ["/FacebookAI/roberta-base/main/config.json"]


@pytest.mark.usefixtures("no_hub")
def test_an_edit_to_the_defaults_is_not_overruled(write, caplog):
    config = config_with(write("config.yaml", "fitting: {sentences: 50}"))
    assert (config.fitting.sentences, config.fitting.curve) == (50, [5, 17, 50])
    assert "config/config.yaml has been edited" in caplog.text


@pytest.mark.usefixtures("no_hub")
def test_a_comment_is_no_edit(write):
    config = config_with(write("config.yaml", f"# mine\n{DEFAULTS.read_text()}"))
    assert (config.fitting.sentences, config.fitting.protocols) == (100, ["standard"])


@pytest.mark.usefixtures("no_hub")
def test_an_emptied_file_leaves_the_defaults(write):
    assert config_with(write("config.yaml", "# nothing\n")) == config_with(DEFAULTS)


@pytest.mark.usefixtures("no_hub")
def test_init_writes_every_key_with_the_demos_translators(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path,) = write_config("demo", slurm=False)
    written, demo = yaml.safe_load(path.read_text()), config_with(DEFAULTS)
    own = load_config(written)
    assert written == own.model_dump()
    assert (own.model, own.training) == (demo.model, demo.training)
    assert own.subwords.sizes() == demo.subwords.sizes()
    assert own.model != load_config({}).model


@pytest.mark.parametrize(
    ("subwords", "sizes"),
    [({}, (40_000, 1000)), ({"size": 4000}, (4000, None)), ({"target_size": 500}, (40_000, 500))],
)
def test_only_a_config_without_a_size_gets_the_demos_two_vocabularies(subwords, sizes):
    assert load_config({"subwords": subwords}).subwords.sizes() == sizes
