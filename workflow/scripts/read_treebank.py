from balustrade.experiment.jobs import logged
from balustrade.files import write_json, write_lines
from balustrade.syntax.treebank import read_treebank

with logged(snakemake.log[0]):
    treebank = read_treebank(*snakemake.input, encoding=snakemake.params.encoding)
    write_lines(snakemake.output.trees, (tree.to_json() for tree in treebank.references))
    write_json(snakemake.output.about, {"kind": treebank.kind, **snakemake.params.naming})
