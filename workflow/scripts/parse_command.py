from balustrade.pipeline.jobs import running
from balustrade.support.files import write_json, write_lines
from balustrade.support.text import read_lines
from balustrade.treebanks.command_parser import parse_with_command

with running(snakemake):
    params = snakemake.params
    sentences = [line.split() for line in read_lines(snakemake.input.words)]
    trees, kind = parse_with_command(sentences, params.command)
    write_lines(snakemake.output.trees, (tree.to_json() for tree in trees))
    write_json(snakemake.output.naming, {"kind": kind, **params.naming})
