from balustrade.pipeline.jobs import running
from balustrade.support.files import write_json, write_lines
from balustrade.treebanks.reading import Treebank

with running(snakemake):
    params = snakemake.params
    files = params.users_files or [snakemake.input.download]
    treebank = Treebank(*files, encoding=params.encoding)
    write_lines(snakemake.output.trees, (tree.to_json() for tree in treebank))
    write_json(snakemake.output.naming, {"kind": treebank.kind, **params.naming})
