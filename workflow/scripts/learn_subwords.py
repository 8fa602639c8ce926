from balustrade.corpus.subwords import Subwords
from balustrade.jobs.running import running
from balustrade.support.text import read_lines

with running(snakemake):
    lines = (line for path in snakemake.input.words for line in read_lines(path))
    Subwords.learn(lines, **snakemake.params.settings).save(snakemake.output[0])
