from balustrade.pipeline.jobs import VARIANTS, logged
from balustrade.pipeline.provenance import write_summary

with logged(snakemake.log[0]):
    params = snakemake.params
    write_summary(snakemake.config[VARIANTS][""], params.seeds, snakemake.input.results)
    params.stamp.write([])
