from balustrade.experiment.jobs import logged
from balustrade.files import write_lines
from balustrade.syntax.treebank import Treebank

with logged(snakemake.log[0]):
    trees = (tree for path in snakemake.input for tree in Treebank(path))
    write_lines(snakemake.output[0], (" ".join(tree.words) for tree in trees))
