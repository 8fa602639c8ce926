from balustrade.jobs.masking import cut_share
from balustrade.jobs.running import running
from balustrade.study.rows import write_records
from balustrade.study.trials import CutRow

with running(snakemake):
    write_records(snakemake.output[0], CutRow, cut_share(snakemake))
