from balustrade.corpus.ids import Sentences
from balustrade.corpus.subwords import Subwords
from balustrade.experiment.jobs import logged
from balustrade.text import read_lines

with logged(snakemake.log[0]):
    subwords = Subwords.load(snakemake.input.subwords)
    for words, ids in zip(snakemake.input.words, snakemake.output, strict=True):
        Sentences.of(subwords.encode(line.split()) for line in read_lines(words)).save(ids)
