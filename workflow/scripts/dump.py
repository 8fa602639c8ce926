from balustrade.attention.encoder import dump_attention
from balustrade.experiment.jobs import logged
from balustrade.syntax.treebank import read_treebank

with logged(snakemake.log[0]):
    references = read_treebank(snakemake.input.references).references
    dump_attention(snakemake.input.model, (tree.words for tree in references), snakemake.output[0])
