"""Masking heads and cutting arcs inside a model. Several jobs share each test."""

from itertools import product
from pathlib import Path

from balustrade.config.cut_sources import cut_source
from balustrade.interventions.material import pair_files
from balustrade.planning.runs import Job, Run
from balustrade.stages import corpus, references, translation, trees


def mask_heads(run: Run, language: str, system: str, mask: str, share: str) -> Job:
    """Return the job that runs one share of the trials. Shares count from 1."""
    masking = run.config.masking
    subject = _pretrained if run.system(language, system).pretrained else _translator
    heads, model = _heads(run, language, system), subject(run, language, system)
    settings = {
        "system": run.system(language, system),
        "mask": mask,
        "random_sets": masking.random_sets,
        "seed": run.config.seed,
        "share": int(share),
        "shares": masking.jobs,
        "limit": masking.limit,
        "max_length": run.config.extraction.max_length,
    }
    return Job(
        {**heads.inputs, **model.inputs},
        {**heads.settings, **model.settings, **settings},
        [*heads.users_files, *model.users_files],
    )


def _heads(run: Run, language: str, system: str) -> Job:
    entry, top = run.config.masking.system(system), run.config.masking.top
    if entry.heads:
        return Job(settings={"heads": entry.heads})
    if entry.parser:
        parser = str(Path(entry.parser).expanduser())
        return Job({}, {"parser": parser, "top": top}, [parser])
    return Job({"selection": trees.selection_row(run, language, system, "add")}, {"top": top})


def _translator(run: Run, language: str, system: str) -> Job:
    inputs = {
        "model": translation.model(run, system),
        "text": corpus.text(run, "eval", language),
        "target": corpus.text(run, "eval", run.translators[system].target),
    }
    return Job(inputs, {"tokenised": corpus.comes_tokenised(run)})


def _pretrained(run: Run, language: str, system: str) -> Job:
    model = run.pretrained[system]
    files, where = references.pretrained_files(run, model, language)
    settings = {"pretrained": where, "precision": model.precision}
    if pairs := run.config.masking.pairs.get(language):
        own = [*model.own_files(), *map(str, pair_files(pairs))]
        return Job({"model": files}, settings | {"pairs": pairs}, own)
    sentences = references.chosen(run, language)["references"]
    return Job({"model": files, "references": sentences}, settings, model.own_files())


def trial_rows(run: Run) -> list[str]:
    """Return the files of all the trials that the config asks for."""
    masking, paths = run.config.masking, []
    tested = (each for entry in masking.systems for each in run.systems if each.name == entry.name)
    shares = [str(share + 1) for share in range(masking.jobs)]
    for system, mask, share in product(tested, masking.masks, shares):
        language, name = system.language, system.name
        folder = run.folder_of(mask_heads, language=language, system=name, mask=mask, share=share)
        paths.append(f"{folder}/masking/{language}/{name}.{mask}.{share}.jsonl")
    return paths


def cut_arcs(run: Run, language: str, system: str, share: str) -> Job:
    """Return the job that cuts one share of the sentences. Shares count from 1."""
    model, source = run.pretrained[system], cut_source(run.config, language)
    files, where = references.pretrained_files(run, model, language)
    trees, own = [], []
    if source.entry.source != "treebank":
        trees = [references.chosen(run, language)["references"]]
    elif source.dataset:
        trees = [corpus.downloaded(run, source.dataset)]
    else:
        own = [*map(str, source.own_files())]
    settings = {
        "system": run.system(language, system),
        "pretrained": where,
        "precision": model.precision,
        "files": own,
        "encoding": source.encoding if own else "utf-8",
        "reference": source.naming().get("name", "Stanza"),
        "seed": run.config.seed,
        "share": int(share),
        "shares": run.config.masking.jobs,
        "limit": run.config.masking.limit,
        "max_length": run.config.extraction.max_length,
    }
    return Job({"model": files, "trees": trees}, settings, [*model.own_files(), *own])


def cut_rows(run: Run) -> list[str]:
    """Return the files of all the cuts that the config asks for."""
    masking, paths = run.config.masking, []
    tested = (each for name in masking.cuts for each in run.systems if each.name == name)
    for system, share in product(tested, map(str, range(1, masking.jobs + 1))):
        folder = run.folder_of(cut_arcs, language=system.language, system=system.name, share=share)
        paths.append(f"{folder}/cuts/{system.language}/{system.name}.{share}.jsonl")
    return paths
