from dataclasses import replace

from balustrade.api.ablate import head_names, model_check
from balustrade.attention.settings import ModelSettings
from balustrade.corpus.tokenise import detokenise
from balustrade.interventions.material import Material, normalised, read_pairs, text_material
from balustrade.interventions.trials import MaskingDesign, MaskingTrials, open_task
from balustrade.pipeline.jobs import running
from balustrade.study.records import write_records
from balustrade.study.trials import TrialRow
from balustrade.support.text import read_lines
from balustrade.treebanks.reading import read_trees

files, params = snakemake.input, snakemake.params


def translator() -> tuple[ModelSettings, Material]:
    """For the rule `mask_heads`: a translator, and a text with its translation."""
    text = text_material(read_lines(files.text), files.text)
    bitext = text.with_target(read_lines(files.target), files.target).first(params.limit)
    return ModelSettings(files.model), replace(bitext, tokenised=params.tokenised)


def pretrained() -> tuple[ModelSettings, Material]:
    """For `mask_pretrained_heads`: a model, and minimal pairs or the reference's sentences."""
    if params.pairs:
        material = read_pairs(params.pairs, params.limit, "utf-8")
    else:
        sentences = [" ".join(tree.words) for tree in read_trees(files.references)]
        lines = (normalised(detokenise(words, snakemake.wildcards.language)) for words in sentences)
        material = text_material(lines, files.references, params.limit)
    return replace(params.model.open(), precision=params.precision, prefix=""), material


with running(snakemake):
    model, material = pretrained() if params.system.pretrained else translator()
    material = replace(material, max_length=params.max_length)
    heads = head_names(selection=files.selection or None, **params.heads)
    design = MaskingDesign(heads, snakemake.wildcards.mask, params.random_sets, params.seed)
    check, shard = model_check(params.heads["parser"]), int(snakemake.wildcards.shard) - 1
    with open_task(model.model, model, material, params.device, snakemake.threads, check) as task:
        trials = MaskingTrials(task, design).run(shard, params.jobs)
        rows = [TrialRow(params.system, each) for each in trials]
    write_records(snakemake.output[0], TrialRow, rows)
