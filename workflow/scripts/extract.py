from balustrade.attention.dump import Dump
from balustrade.induction.parser import Parser
from balustrade.pipeline.jobs import running
from balustrade.support.files import atomic_text

with (
    running(snakemake),
    Dump(snakemake.input.dump) as dump,
    atomic_text(snakemake.output.brackets) as brackets,
    atomic_text(snakemake.output.spans) as spans,
):
    for tree in Parser(layer_means=snakemake.params.layer_means).parse(dump, snakemake.threads):
        print(tree.to_brackets(), file=brackets)
        print(tree.to_json(), file=spans)
