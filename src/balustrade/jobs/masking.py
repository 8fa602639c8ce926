"""Runs one job's share of masking or of cutting. `job` is what a script knows as `snakemake`."""

from dataclasses import replace
from typing import Any

from balustrade.api.ablate import head_names, model_check
from balustrade.attention.settings import ModelSettings
from balustrade.corpus.tokenise import detokenise
from balustrade.interventions.material import Material, clean, of_text, of_trees, read_pairs
from balustrade.interventions.trials import Cutting, Design, Trials, open_task
from balustrade.jobs.running import machine_setting
from balustrade.planning.model_files import PretrainedFiles
from balustrade.study.trials import CutRow, TrialRow
from balustrade.support.text import read_lines
from balustrade.treebanks.reading import read_trees


def run_share(job: Any) -> list[TrialRow]:
    files, settings = job.input, job.params.settings
    parser = settings.get("parser")
    heads = head_names(settings.get("heads"), files.get("selection"), parser, settings.get("top"))
    design = Design(heads, settings["mask"], settings["random_sets"], settings["seed"])
    material = replace(_material(job), max_length=settings["max_length"])
    model, device = _model(job), machine_setting(job, "device")
    with open_task(model.model, model, material, device, job.threads, model_check(parser)) as task:
        trials = Trials(task, design).run(settings["share"] - 1, settings["shares"])
        return [TrialRow(settings["system"], each) for each in trials]


def cut_share(job: Any) -> list[CutRow]:
    settings = job.params.settings
    trees = read_trees(*job.input.trees or settings["files"], encoding=settings["encoding"])
    material = of_trees(trees, settings["reference"], settings["limit"])
    material = replace(material, max_length=settings["max_length"])
    model, device = _model(job), machine_setting(job, "device")
    with open_task(model.model, model, material, device, job.threads) as task:
        sentences = Cutting(task, settings["seed"]).run(settings["share"] - 1, settings["shares"])
        return [CutRow(settings["system"], each) for each in sentences]


def _model(job: Any) -> ModelSettings:
    settings = job.params.settings
    if "pretrained" in settings:
        files: PretrainedFiles = settings["pretrained"]
        return replace(files.open(), precision=settings["precision"], prefix="")
    return ModelSettings(job.input.model)


def _material(job: Any) -> Material:
    files, settings = job.input, job.params.settings
    limit = settings["limit"]
    if "pairs" in settings:
        return read_pairs(settings["pairs"], limit, "utf-8")
    if "pretrained" in settings:
        sentences = (" ".join(tree.words) for tree in read_trees(files.references))
        lines = (clean(detokenise(words, job.wildcards.language)) for words in sentences)
        return of_text(lines, files.references, limit)
    text = of_text(read_lines(files.text), files.text)
    bitext = text.with_target(read_lines(files.target), files.target).first(limit)
    return replace(bitext, tokenised=settings["tokenised"])
