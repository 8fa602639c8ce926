from balustrade.jobs.differences import comparison_rows
from balustrade.jobs.running import running
from balustrade.results.differences import ComparisonRow
from balustrade.results.storage import write_records

with running(snakemake):
    write_records(snakemake.output[0], ComparisonRow, comparison_rows(snakemake))
