from balustrade.corpus.download import cache_folder
from balustrade.corpus.europarl import download_europarl, unpack_europarl
from balustrade.experiment.jobs import logged

with logged(snakemake.log[0]):
    downloads = snakemake.config["downloads"]
    archive = snakemake.input.archive or download_europarl(
        downloads["europarl_url"], snakemake.params.sha256, cache_folder(downloads["cache"])
    )
    unpack_europarl(archive, snakemake.params.languages, snakemake.output[0])
