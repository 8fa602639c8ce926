from balustrade.experiment.jobs import logged
from balustrade.files import write_json
from balustrade.scoring.gains import selection_gains

with logged(snakemake.log[0]):
    gains = selection_gains(
        snakemake.input.dump,
        snakemake.input.references,
        snakemake.wildcards.direction,
        snakemake.params.first,
        snakemake.params.max_length,
        snakemake.params.layer_means,
    )
    write_json(snakemake.output[0], {**snakemake.wildcards, **gains})
