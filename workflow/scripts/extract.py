from balustrade.experiment.jobs import logged
from balustrade.files import write_lines
from balustrade.induction.extraction import extract

with logged(snakemake.log[0]):
    trees = list(extract(snakemake.input[0], layer_means=snakemake.params.layer_means))
    write_lines(snakemake.output.brackets, (tree.to_brackets() for tree in trees))
    write_lines(snakemake.output.spans, (tree.to_json() for tree in trees))
