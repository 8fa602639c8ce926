from balustrade.jobs.running import machine_setting, running
from balustrade.support.devices import claim_device
from balustrade.support.files import read_json, write_json, write_lines
from balustrade.support.text import read_lines
from balustrade.treebanks.stanza_parser import describe, parse_with_stanza

with (
    running(snakemake),
    claim_device(machine_setting(snakemake, "device"), snakemake.threads) as device,
):
    settings = snakemake.params.settings
    sentences = [line.split() for line in read_lines(snakemake.input.words)]
    models = settings["models"] or read_json(snakemake.input.models[0])["folder"]
    parser = settings["parser"]
    trees = parse_with_stanza(sentences, snakemake.wildcards.language, parser, models, device)
    write_lines(snakemake.output.trees, (tree.to_json() for tree in trees))
    write_json(snakemake.output.naming, describe(parser) | settings["naming"])
