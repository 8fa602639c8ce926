from balustrade.jobs.masking import run_share
from balustrade.jobs.running import running
from balustrade.study.rows import write_records
from balustrade.study.trials import TrialRow

with running(snakemake):
    write_records(snakemake.output[0], TrialRow, run_share(snakemake))
