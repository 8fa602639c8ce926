from balustrade.corpus.subwords import Subwords
from balustrade.pipeline.jobs import running
from balustrade.support.text import read_lines

with running(snakemake):
    params = snakemake.params
    lines = (line for path in snakemake.input.words for line in read_lines(path))
    subwords = Subwords.learn(lines, params.size, params.key, params.exact, params.longest_piece)
    subwords.save(snakemake.output[0])
