from functools import cache, partial
from pathlib import Path

from balustrade.jobs.result_rows import read_results
from balustrade.jobs.running import running
from balustrade.jobs.tables import write_tables

with running(snakemake):
    rows = cache(partial(read_results, snakemake))
    write_tables(Path(snakemake.output[0]).parent, snakemake.params.settings["tables"], rows)
