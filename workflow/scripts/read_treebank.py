from balustrade.experiment.jobs import logged
from balustrade.files import write_json, write_lines
from balustrade.syntax.treebank import read_treebank

with logged(snakemake.log[0]):
    settings = snakemake.params.settings
    treebank = read_treebank(*snakemake.input, encoding=settings["encoding"])
    write_lines(snakemake.output.trees, (tree.to_json() for tree in treebank.references))
    kind = settings["kind"] or treebank.kind
    write_json(snakemake.output.about, {"name": settings["name"], "kind": kind})
