from pathlib import Path

from balustrade.pipeline.jobs import running
from balustrade.pipeline.tables import write_tables
from balustrade.reporting.results import Results

with running(snakemake):
    rows = Results(snakemake.input, snakemake.params.variants).rows
    write_tables(Path(snakemake.output[0]).parent, snakemake.params.tables, rows)
