from balustrade.experiment.jobs import logged
from balustrade.files import atomic_text
from balustrade.induction.extraction import extract

with (
    logged(snakemake.log[0]),
    atomic_text(snakemake.output.brackets) as brackets,
    atomic_text(snakemake.output.spans) as spans,
):
    options = {"layer_means": snakemake.params.layer_means, "threads": snakemake.threads}
    for tree in extract(snakemake.input[0], **options):
        print(tree.to_brackets(), file=brackets)
        print(tree.to_json(), file=spans)
