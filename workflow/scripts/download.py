from balustrade.corpus.datasets import fetch_dataset
from balustrade.jobs.running import machine_setting, running

with running(snakemake):
    downloads = machine_setting(snakemake, "downloads")
    fetch_dataset(snakemake.wildcards.dataset, snakemake.output[0], downloads)
