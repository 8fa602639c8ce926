from balustrade.corpus.tokenise import tokenise
from balustrade.pipeline.jobs import running
from balustrade.support.files import write_lines
from balustrade.support.text import read_lines

with running(snakemake):
    for text, words in zip(snakemake.input.texts, snakemake.output, strict=True):
        lines = read_lines(text)
        if not snakemake.params.tokenised:
            lines = (tokenise(line, snakemake.wildcards.language) for line in lines)
        write_lines(words, lines)
