from balustrade.config.keys import Config
from balustrade.jobs.running import RUNS, running
from balustrade.jobs.treebanks import treebank_sentences
from balustrade.support.files import write_lines

with running(snakemake):
    configs = map(Config.model_validate, snakemake.config[RUNS].values())
    write_lines(snakemake.output[0], treebank_sentences(configs))
