from pathlib import Path

from balustrade.experiment.jobs import logged
from balustrade.files import read_json
from balustrade.report.render import write_tables

with logged(snakemake.log[0]):
    records = {name: [*map(read_json, paths)] for name, paths in snakemake.input.items()}
    write_tables(Path(snakemake.output[0]).parent, **records)
