"""The paper preset: its plan, a run of it with small sizes, and its model at full size."""

import json
import random
import shutil
import string
from dataclasses import replace

import pytest
import stanza
import yaml

from balustrade import attend, select
from balustrade.corpus.subwords import EncodedSentences, Subwords
from balustrade.nmt.batches import Bitext
from balustrade.nmt.model import seeded_transformer
from balustrade.nmt.settings import Architecture
from balustrade.nmt.training import train
from balustrade.nmt.translator import Translator
from balustrade.support.files import sha256
from balustrade.support.text import read_lines
from helpers.examples import write_archive
from helpers.paths import ROOT
from helpers.projects import PAIRS, Project
from helpers.reversal import RECIPE

PRESET = ROOT / "config/paper.yaml"
PAPER = yaml.safe_load(PRESET.read_text())
SLURM = "--profile", ROOT / "profiles/slurm"
GPU_RULES = {"train", "translate", "dump", "parse_stanza"}


@pytest.mark.long
@pytest.mark.parametrize(
    ("options", "device", "asking"),
    [((), "auto", set()), (SLURM, "auto", GPU_RULES), (SLURM, "cpu", set())],
)
def test_six_trainings_are_planned_offline_and_gpus_are_asked_for_only_to_be_used(
    tmp_path, server, options, device, asking
):
    changes = {"device": device, "downloads": {"europarl_url": server.url}}
    environment = {"STANZA_RESOURCES_URL": server.url}
    jobs = Project(tmp_path).planned(
        *options, base={}, presets=[PRESET], changes=changes, environment=environment
    )
    assert {job for job in jobs if job.startswith("train.")} == {f"train.{p}" for p in PAIRS}
    assert server.requested == []
    for resource, value in ("gpu", "1"), ("slurm_partition", "gpu"):
        rules = {job.split(".")[0] for job, needs in jobs.items() if needs.get(resource) == value}
        assert rules == asking


@pytest.mark.long
def test_the_preset_runs_on_europarl_with_small_sizes(tmp_path, server, real_data, stanza_models):
    def lines(name, count):
        return list(read_lines(real_data / "europarl" / name))[:count]

    # Each bitext has lines that the other lacks, and they come in different orders.
    files = {f"de-en.{side}": lines(f"three-way.{side}.gz", 2000) for side in ("de", "en")}
    for side in ("en", "fr"):
        files[f"fr-en.{side}"] = lines(f"en-fr.{side}.xz", 300)
        files[f"fr-en.{side}"] += lines(f"three-way.{side}.gz", 1800)[::-1]
    archive = write_archive(server.folder / "europarl.tgz", files)
    served = shutil.copytree(stanza_models, server.folder / "stanza")
    (served / "resources.json").rename(served / f"resources_{stanza.__resources_version__}.json")
    environment = {
        "BALUSTRADE_CACHE": str(tmp_path / "cache"),
        "STANZA_RESOURCES_URL": f"{server.url}/stanza",
        "STANZA_MODEL_URL": f"{server.url}/stanza/{{lang}}/{{filename}}",
    }
    sizes = {
        "downloads": {"europarl_url": f"{server.url}/europarl.tgz"},
        "corpus": {"development": 20, "evaluation": 30, "max_training": 600},
        "subwords": {"size": 1500},
        "model": {"encoder_layers": 2, "decoder_layers": 1, "width": 32, "feed_forward": 32},
        "training": {"epochs": 1},
        "selection": {"sentences": 10},
        "extraction": {"hardened": True, "layer_means": False},
    }
    project = Project(tmp_path)
    project.results = tmp_path / "results/paper"
    settings = {"base": sizes, "presets": [PRESET], "environment": environment}
    refused = project.run("results/paper/downloads/europarl", **settings)
    assert "wrong checksum" in refused.stdout
    assert "`corpus.archive`" in refused.stdout

    project.finish(changes={"downloads": {"europarl_sha256": sha256(archive)}}, **settings)
    report = json.loads((project.results / "corpus/intersection.json").read_text())
    assert report["sentences"] == 1800
    truecased = (project.results / "truecased/eval.en.txt").read_text().splitlines()
    assert sum(line[0].islower() for line in truecased) > 15
    scored = (project.results / "references/en.jsonl").read_text().splitlines()
    assert not any(json.loads(tree)["words"][0].islower() for tree in scored)
    assert list(project.table("bleu")["system"]) == PAIRS
    trees = project.table("trees")
    kinds = dict(zip(trees["language"], trees["reference_kind"], strict=True))
    assert kinds == {"en": "parsed", "de": "parsed", "fr": "projected"}
    assert set(trees["sentences"] + trees["skipped"]) == {30}
    assert trees["skipped"].any()
    assert len(project.table("selection")) == 12
    inputs = json.loads((project.results / "provenance/inputs.json").read_text())
    assert sha256(stanza_models / "fr/depparse/toy.pt") in inputs.values()
    assert "results/paper/downloads/europarl/europarl-v7.de-en.de" in inputs


@pytest.mark.long
def test_the_full_size_model_trains_dumps_and_selects_on_a_cpu(tmp_path):
    generator = random.Random(0)
    words = ["".join(generator.choices(string.ascii_lowercase, k=9)) for _ in range(40_000)]
    subwords = Subwords.learn(words, PAPER["subwords"]["size"])
    sentences = [generator.sample(words, 6) for _ in range(30)]
    ids = EncodedSentences.of(map(subwords.encode, sentences))
    model = seeded_transformer(Architecture(**PAPER["model"]), len(subwords), seed=1)
    assert sum(weights.numel() for weights in model.parameters()) // 10**6 == 120
    recipe = replace(RECIPE, **PAPER["training"] | {"epochs": 3})
    curve = train(model, Bitext(ids, ids), Bitext(ids, ids), recipe)
    assert curve[-1]["development_loss"] < curve[0]["development_loss"]

    Translator(model, subwords, {}).save(tmp_path / "model")
    attend(tmp_path / "model", tmp_path / "dump.h5", sentences=sentences, device="cpu")
    trees = ("(S (A {} {}) (B {} (C {} {} {})))\n".format(*each) for each in sentences)
    (tmp_path / "trees.mrg").write_text("".join(trees))
    selection = select(tmp_path / "dump.h5", tmp_path / "trees.mrg", first=20)
    assert len(selection.curve) == 96
    assert selection.heldout.sentences == 10
    shutil.rmtree(tmp_path / "model")
