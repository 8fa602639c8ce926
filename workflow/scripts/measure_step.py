from balustrade.jobs.running import running
from balustrade.jobs.steps import measure_step
from balustrade.results.series import StepRow
from balustrade.results.storage import write_records

with running(snakemake):
    write_records(snakemake.output[0], StepRow, [measure_step(snakemake)])
