from balustrade.jobs.running import running
from balustrade.support.files import write_json, write_lines
from balustrade.treebanks.reading import Treebank

with running(snakemake):
    settings = snakemake.params.settings
    files = snakemake.input.fetched or snakemake.params.stamp.users_files
    treebank = Treebank(*files, encoding=settings["encoding"])
    write_lines(snakemake.output.trees, (tree.to_json() for tree in treebank))
    write_json(snakemake.output.naming, {"kind": treebank.kind, **settings["naming"]})
