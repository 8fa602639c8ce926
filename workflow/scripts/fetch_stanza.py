from balustrade.corpus.download import cache_folder
from balustrade.pipeline.jobs import running
from balustrade.support.files import write_json
from balustrade.treebanks.stanza_parser import fetch_models

with running(snakemake):
    cache = cache_folder(snakemake.params.cache)
    models = fetch_models(snakemake.wildcards.language, snakemake.wildcards.parser, cache)
    write_json(snakemake.output[0], models)
