from balustrade.jobs.logs import logged
from balustrade.jobs.provenance import sum_up
from balustrade.jobs.running import RUNS

with logged(snakemake.log[0]):
    sum_up(snakemake.config[RUNS][""], snakemake.params.settings["seeds"], snakemake.input)
    snakemake.params.stamp.write([])
