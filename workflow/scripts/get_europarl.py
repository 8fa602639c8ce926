from balustrade.corpus.datasets import download_europarl, unpack_europarl
from balustrade.corpus.download import cache_folder
from balustrade.pipeline.jobs import running

with running(snakemake):
    params, downloads = snakemake.params, snakemake.params.downloads
    if params.users_files:
        (archive,) = params.users_files
    else:
        cache = cache_folder(downloads["cache"])
        archive = download_europarl(downloads["europarl_url"], params.europarl_sha256, cache)
    unpack_europarl(archive, params.languages, snakemake.output[0])
