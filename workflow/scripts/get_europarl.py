from balustrade.corpus.datasets import download_europarl, unpack_europarl
from balustrade.corpus.download import cache_folder
from balustrade.jobs.running import machine_setting, running

with running(snakemake):
    settings, downloads = snakemake.params.settings, machine_setting(snakemake, "downloads")
    archive = settings["archive"] or download_europarl(
        downloads["europarl_url"], settings["sha256"], cache_folder(downloads["cache"])
    )
    unpack_europarl(archive, settings["languages"], snakemake.output[0])
