from balustrade.corpus.tokenise import Truecaser
from balustrade.pipeline.jobs import running
from balustrade.support.files import write_lines
from balustrade.support.text import read_lines

with running(snakemake):
    truecaser = Truecaser.learn(read_lines(snakemake.input.training))
    truecaser.save(snakemake.output.truecaser)
    for words, truecased in zip(snakemake.input.words, snakemake.output.words, strict=True):
        write_lines(truecased, (" ".join(truecaser(line.split())) for line in read_lines(words)))
