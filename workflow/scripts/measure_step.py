from balustrade.jobs.running import running
from balustrade.jobs.steps import measure_step
from balustrade.study.rows import write_records
from balustrade.study.series import StepRow

with running(snakemake):
    write_records(snakemake.output[0], StepRow, [measure_step(snakemake)])
