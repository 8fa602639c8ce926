from balustrade.corpus.subwords import Subwords
from balustrade.jobs.running import running
from balustrade.text import read_lines

with running(snakemake):
    settings = snakemake.params.settings
    lines = (line for path in snakemake.input.words for line in read_lines(path))
    subwords = Subwords.learn(lines, settings["size"], settings["key"])
    subwords.save(snakemake.output[0])
