from balustrade.corpus.datasets import fetch_dataset
from balustrade.pipeline.jobs import running

with running(snakemake):
    fetch_dataset(snakemake.wildcards.dataset, snakemake.output[0], snakemake.params.downloads)
