import yaml

from balustrade.planning.site import Site
from balustrade.planning.sizes import Sizes
from helpers.paths import ROOT
from helpers.projects import load_config

PAPER = yaml.safe_load((ROOT / "config/paper.yaml").read_text())


def test_resources_follow_the_sizes_grow_on_a_retry_and_keep_to_the_sites_limit():
    configs = load_config({}), load_config(PAPER)
    small, large = (Sizes(c, gpu=False).training(c.training.recipe("en-de", 1)) for c in configs)
    assert small.threads < large.threads
    assert small.mem_mb(1) < large.mem_mb(1) < large.mem_mb(2)
    assert small.minutes(1) < small.minutes(2) < large.minutes(1)
    resources = Site("gpus", "gpu:a100:1", 60).resources(lambda wildcards: large, gpu=True)
    assert (resources["gres"], resources["runtime"](None, 1)) == ("gpu:a100:1", 60)
    assert "gpu" not in resources


def test_the_reproduction_trains_one_translator_on_each_core():
    config = load_config(yaml.safe_load((ROOT / "config/reproduce.yaml").read_text()))
    assert Sizes(config, gpu=False).threads == 1


def test_a_snakemake_that_hides_the_sites_settings_gives_a_warning_and_none(caplog):
    assert Site.of_workflow(object()) == Site()
    assert "gpu_partition" in caplog.text
