from balustrade.experiment.jobs import logged
from balustrade.files import write_json
from balustrade.scoring.study import Study

with (
    logged(snakemake.log[0]),
    Study.open(snakemake.input, snakemake.params.max_length, snakemake.threads) as study,
):
    write_json(snakemake.output[0], {**snakemake.params.system, **study.heads()})
