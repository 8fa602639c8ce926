"""Runs one job's share of a masking test. `job` is what a script knows as `snakemake`."""

from dataclasses import replace
from typing import Any

from balustrade.api.ablate import head_names
from balustrade.attention.settings import ModelSettings
from balustrade.corpus.tokenise import detokenise
from balustrade.jobs.running import machine_setting
from balustrade.masking.material import Material, read_bitext, read_pairs
from balustrade.masking.tasks import open_task
from balustrade.masking.trials import Design, Trials
from balustrade.planning.model_files import PretrainedFiles
from balustrade.readers.treebank import read_trees
from balustrade.results.trials import TrialRow


def run_share(job: Any) -> list[TrialRow]:
    files, settings = job.input, job.params.settings
    heads = head_names(
        settings.get("heads"), files.get("selection"), settings.get("parser"), settings.get("top")
    )
    design = Design(heads, settings["mask"], settings["random_sets"], settings["seed"])
    material = replace(_material(job), max_length=settings["max_length"])
    model, device = _model(job), machine_setting(job, "device")
    with open_task(model.model, model, material, device, job.threads) as task:
        trials = Trials(task, design).run(settings["share"] - 1, settings["shares"])
        return [TrialRow(settings["system"], each) for each in trials]


def _model(job: Any) -> ModelSettings:
    settings = job.params.settings
    if "pretrained" in settings:
        files: PretrainedFiles = settings["pretrained"]
        return replace(files.open(), precision=settings["precision"])
    return ModelSettings(job.input.model)


def _material(job: Any) -> Material:
    files, settings = job.input, job.params.settings
    limit = settings["limit"]
    if "pairs" in settings:
        return read_pairs(settings["pairs"], limit, "utf-8")
    if "pretrained" in settings:
        sentences = (" ".join(tree.words) for tree in read_trees(files.references))
        lines = [(detokenise(words, job.wildcards.language),) for words in sentences]
        return Material("text", files.references, lines[:limit])
    bitext = read_bitext(files.text, files.target, limit, "utf-8")
    return replace(bitext, tokenised=settings["tokenised"])
