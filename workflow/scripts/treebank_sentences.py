from balustrade.experiment.jobs import logged
from balustrade.experiment.treebanks import treebank_sentences
from balustrade.files import write_lines

with logged(snakemake.log[0]):
    write_lines(snakemake.output[0], treebank_sentences(snakemake.config))
