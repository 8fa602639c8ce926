"""What `report` works out before it starts: its models, and the disk space that it needs."""

import json
import shutil
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

import balustrade
from balustrade import BalustradeError
from balustrade.pipeline.checks import check_series
from balustrade.pipeline.report import model_entries
from balustrade.pipeline.resources import OTHER_BYTES, forecast
from balustrade.pipeline.variants import Variant
from helpers.examples import toy_sentences
from helpers.projects import load_config
from helpers.tiny_models import build


def variant_of(entries, **more):
    config = load_config({"languages": ["en"], "translators": False, "pretrained": entries, **more})
    return Variant("base", config)


@pytest.mark.parametrize(
    ("models", "revisions", "name", "steps"),
    [
        ("run/checkpoint-1000 run/checkpoint-500", "", "run", "checkpoint-500 checkpoint-1000"),
        ("run/young run/old", "", "run", "young old"),
        ("run/20/hf run/3/hf", "", "run", "3_hf 20_hf"),
        ("run/final run/step_1M run/step_500k", "", "run", "step_500k step_1M final"),
        ("run2 run2/checkpoint-9", "", "run2", "checkpoint-9 final"),
        ("run/b/step5 run/a/step5", "", "run", "b_step5 a_step5"),
        ("us/lm", "main step64", "lm", "step64 main"),
        ("us/lm", "step64 step8", "lm", "step8 step64"),
    ],
)
def test_a_series_is_one_model_that_ends_at_its_last_step(models, revisions, name, steps):
    (entry,) = model_entries(models.split(), revisions.split(), series=True)
    assert (entry["name"], [*entry["steps"]]) == (name, steps.split())
    assert entry["steps"][steps.split()[-1]].items() <= entry.items()


@pytest.mark.parametrize("order", [1, -1])
def test_checkpoints_of_one_name_are_told_apart_by_their_folders(order):
    names = {"x/a/checkpoint-500": "a_checkpoint-500", "x/b/checkpoint-500": "b_checkpoint-500"}
    names["x/b/checkpoint-900"] = "checkpoint-900"
    entries = model_entries([*names][::order], None, series=False)
    assert {entry["model"]: entry["name"] for entry in entries} == names


@pytest.mark.parametrize("other", [{"model_type": "t5"}, {"n_layer": 4}, {"hidden_size": 16}])
def test_a_series_is_of_one_architecture_and_its_order_is_printed(write, capsys, other):
    def series_with(changes):
        config = {"model_type": "gpt2", "n_layer": 2, "hidden_size": 8, "use_cache": True}
        steps = {"step_1M": config | changes, "step_500k": config}
        folders = [write(f"run/{k}/config.json", json.dumps(v)).parent for k, v in steps.items()]
        return variant_of(model_entries(folders, None, series=True)).pretrained.values()

    check_series(series_with({"use_cache": False}))
    assert capsys.readouterr().err == "The steps of run, in order: step_500k, step_1M.\n"
    ((key, value),) = other.items()
    with pytest.raises(BalustradeError, match=f"`{key}` is .* step_500k, but {value} in step_1M"):
        check_series(series_with(other))


def test_revisions_without_a_series_are_models_side_by_side():
    entries = model_entries(PureWindowsPath("us/lm"), ["a", "b"], series=False)
    assert entries == [{"model": "us/lm", "revision": at, "name": f"lm-{at}"} for at in "ab"]


@pytest.mark.parametrize(
    ("models", "options", "cause"),
    [
        ("us/lm", {"series": True}, "needs two or more steps"),
        (["us/a", "us/b", "us/a"], {"series": True}, "each once"),
        (["us/a", "us/b"], {"revision": ["1", "2"]}, "must be of one model"),
        ((object(), object()), {}, "cannot reach a loaded model"),
    ],
)
def test_models_that_cannot_be_studied_are_refused(tmp_path, models, options, cause):
    with pytest.raises(BalustradeError, match=cause):
        balustrade.report(models, tmp_path, **options)


@pytest.fixture
def study(tmp_path, write):
    """A model with 4 heads, and a treebank."""
    reference = write("trees", "\n".join(each[0] for _, each in toy_sentences(20, 0)))
    return build("bert", tmp_path / "bert"), reference


def test_the_disk_that_is_foreseen_is_near_what_the_dumps_take(study):
    model, reference = study
    references = {"en": {"path": str(reference)}}
    without, with_states = (
        forecast(variant_of([str(model)], references=references, extraction={"states": each}), 1)
        for each in ("none", "pretrained")
    )
    dump = balustrade.attend(model, reference=reference, states=True)
    taken = 3 * sum(dump.attention(index).nbytes for index in range(20))
    assert without.results - OTHER_BYTES == pytest.approx(taken, rel=0.5)
    taken = sum(dump.states(index).nbytes for index in range(20))
    assert with_states.results - without.results == pytest.approx(taken, rel=0.25)


def test_a_report_says_what_it_needs_and_stops_at_a_full_disk(study, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1e6))
    with pytest.raises(BalustradeError, match="has 1 MB free, and this needs about 30 MB"):
        balustrade.report(study[0], tmp_path / "out", reference=study[1])
    assert "GB of memory" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
