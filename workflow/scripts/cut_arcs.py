from dataclasses import replace

from balustrade.interventions.material import tree_material
from balustrade.interventions.trials import CuttingTrials, open_task
from balustrade.pipeline.jobs import running
from balustrade.study.records import write_records
from balustrade.study.trials import CutRow
from balustrade.treebanks.reading import read_trees

with running(snakemake):
    files, params = snakemake.input, snakemake.params
    shard = int(snakemake.wildcards.shard) - 1
    paths = params.files or [files.treebank or files.parsed]
    material = tree_material(
        read_trees(*paths, encoding=params.encoding), params.reference, params.limit
    )
    material = replace(material, max_length=params.max_length)
    model = replace(params.model.open(), precision=params.precision, prefix="")
    with open_task(model.model, model, material, params.device, snakemake.threads) as task:
        sentences = CuttingTrials(task, params.seed).run(shard, params.jobs)
        rows = [CutRow(params.system, each) for each in sentences]
    write_records(snakemake.output[0], CutRow, rows)
