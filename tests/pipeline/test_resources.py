import pytest
import yaml

from balustrade.pipeline.plan import Site
from balustrade.pipeline.resources import Sizes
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


@pytest.mark.parametrize(
    ("job", "peak"),
    [("trees", 372), ("scoring", 304), ("selection", 353), ("analysis", 367), ("fitting", 966)],
)
def test_a_small_job_asks_for_a_third_more_than_its_measured_peak_and_snakemakes(job, peak):
    need = getattr(Sizes(load_config(PAPER), gpu=False).of_system([]), job)()
    assert 4 / 3 <= need.mem_mb(1) / (peak + 350) < 2


def test_the_reproduction_trains_one_translator_on_each_core():
    config = load_config(yaml.safe_load((ROOT / "config/reproduce.yaml").read_text()))
    assert Sizes(config, gpu=False).threads == 1


def test_a_snakemake_that_hides_the_sites_settings_gives_a_warning_and_none(caplog):
    assert Site.of_workflow(object()) == Site()
    assert "gpu_partition" in caplog.text
