from balustrade.corpus.subwords import EncodedSentences, Subwords
from balustrade.pipeline.jobs import running
from balustrade.support.text import read_lines

with running(snakemake):
    subwords = Subwords.load(snakemake.input.subwords)
    for words, ids in zip(snakemake.input.words, snakemake.output, strict=True):
        EncodedSentences.of(subwords.encode(line.split()) for line in read_lines(words)).save(ids)
