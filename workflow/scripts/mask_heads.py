from dataclasses import replace

from balustrade.api.ablate import head_names, model_check
from balustrade.attention.settings import ModelSettings
from balustrade.interventions.material import text_material
from balustrade.interventions.trials import MaskingDesign, MaskingTrials, open_task
from balustrade.pipeline.jobs import running
from balustrade.study.rows import write_records
from balustrade.study.trials import TrialRow
from balustrade.support.text import read_lines

with running(snakemake):
    files, params = snakemake.input, snakemake.params
    shard = int(snakemake.wildcards.shard) - 1
    text = text_material(read_lines(files.text), files.text)
    bitext = text.with_target(read_lines(files.target), files.target).first(params.limit)
    material = replace(bitext, tokenised=params.tokenised, max_length=params.max_length)
    model = ModelSettings(files.model)
    heads = head_names(selection=files.selection or None, **params.heads)
    design = MaskingDesign(heads, snakemake.wildcards.mask, params.random_sets, params.seed)
    check = model_check(params.heads["parser"])
    with open_task(model.model, model, material, params.device, snakemake.threads, check) as task:
        trials = MaskingTrials(task, design).run(shard, params.jobs)
        rows = [TrialRow(params.system, each) for each in trials]
    write_records(snakemake.output[0], TrialRow, rows)
