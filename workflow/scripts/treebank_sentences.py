from balustrade.config.keys import Config
from balustrade.files import write_lines
from balustrade.jobs.running import RUNS, running
from balustrade.jobs.treebanks import treebank_sentences

with running(snakemake):
    configs = map(Config.model_validate, snakemake.config[RUNS].values())
    write_lines(snakemake.output[0], treebank_sentences(configs))
