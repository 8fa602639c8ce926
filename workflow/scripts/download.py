from balustrade.corpus.nltk_data import fetch_dataset
from balustrade.experiment.jobs import logged

with logged(snakemake.log[0]):
    # Not in `params`: where the data comes from changes no result, so it must rerun nothing.
    fetch_dataset(snakemake.wildcards.dataset, snakemake.output[0], snakemake.config["downloads"])
