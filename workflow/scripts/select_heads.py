from balustrade.experiment.jobs import logged
from balustrade.files import write_json
from balustrade.scoring.selection import SearchSettings
from balustrade.scoring.study import Study

with (
    logged(snakemake.log[0]),
    Study.open(snakemake.input, snakemake.params.max_length, snakemake.threads) as study,
):
    settings = SearchSettings(**snakemake.params.selection)
    gains = study.gains(snakemake.wildcards.direction, settings, snakemake.params.layer_means)
    write_json(snakemake.output[0], {**snakemake.wildcards, **gains})
