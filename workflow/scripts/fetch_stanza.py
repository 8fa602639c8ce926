from balustrade.corpus.download import cache_folder
from balustrade.experiment.jobs import logged
from balustrade.files import write_json
from balustrade.syntax.stanza_parser import fetch_models

with logged(snakemake.log[0]):
    cache = cache_folder(snakemake.config["downloads"]["cache"])
    write_json(snakemake.output[0], fetch_models(**snakemake.wildcards, cache=cache))
