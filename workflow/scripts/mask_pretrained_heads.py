from dataclasses import replace

from balustrade.api.ablate import head_names, model_check
from balustrade.corpus.tokenise import detokenise
from balustrade.interventions.material import normalised, read_pairs, text_material
from balustrade.interventions.trials import MaskingDesign, MaskingTrials, open_task
from balustrade.pipeline.jobs import running
from balustrade.study.records import write_records
from balustrade.study.trials import TrialRow
from balustrade.treebanks.reading import read_trees

with running(snakemake):
    files, params = snakemake.input, snakemake.params
    shard = int(snakemake.wildcards.shard) - 1
    if params.pairs:
        material = read_pairs(params.pairs, params.limit, "utf-8")
    else:
        sentences = [" ".join(tree.words) for tree in read_trees(files.references)]
        lines = (normalised(detokenise(words, snakemake.wildcards.language)) for words in sentences)
        material = text_material(lines, files.references, params.limit)
    material = replace(material, max_length=params.max_length)
    model = replace(params.model.open(), precision=params.precision, prefix="")
    heads = head_names(selection=files.selection or None, **params.heads)
    design = MaskingDesign(heads, snakemake.wildcards.mask, params.random_sets, params.seed)
    check = model_check(params.heads["parser"])
    with open_task(model.model, model, material, params.device, snakemake.threads, check) as task:
        trials = MaskingTrials(task, design).run(shard, params.jobs)
        rows = [TrialRow(params.system, each) for each in trials]
    write_records(snakemake.output[0], TrialRow, rows)
