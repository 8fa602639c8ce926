from balustrade.experiment.jobs import logged
from balustrade.files import read_json, write_lines
from balustrade.report.summary import summarise

with logged(snakemake.log[0]):
    records = {name: [*map(read_json, paths)] for name, paths in snakemake.input.items()}
    write_lines(snakemake.output[0], summarise(**records))
