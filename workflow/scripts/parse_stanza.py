from balustrade.pipeline.jobs import running
from balustrade.support.devices import claim_device
from balustrade.support.files import read_json, write_json, write_lines
from balustrade.support.text import read_lines
from balustrade.treebanks.stanza_parser import describe, parse_with_stanza

with (
    running(snakemake),
    claim_device(snakemake.params.device, snakemake.threads) as device,
):
    params = snakemake.params
    sentences = [line.split() for line in read_lines(snakemake.input.words)]
    models = params.models or read_json(snakemake.input.download)["folder"]
    parser = params.parser
    trees = parse_with_stanza(sentences, snakemake.wildcards.language, parser, models, device)
    write_lines(snakemake.output.trees, (tree.to_json() for tree in trees))
    write_json(snakemake.output.naming, describe(parser) | params.naming)
