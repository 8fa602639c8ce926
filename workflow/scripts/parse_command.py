from balustrade.jobs.running import running
from balustrade.support.files import write_json, write_lines
from balustrade.support.text import read_lines
from balustrade.treebanks.command_parser import parse_with_command

with running(snakemake):
    settings = snakemake.params.settings
    sentences = [line.split() for line in read_lines(snakemake.input.words)]
    trees, kind = parse_with_command(sentences, settings["command"])
    write_lines(snakemake.output.trees, (tree.to_json() for tree in trees))
    write_json(snakemake.output.naming, {"kind": kind, **settings["naming"]})
