from balustrade.attention.attending import attend
from balustrade.experiment.jobs import logged

with logged(snakemake.log[0]):
    attend(
        snakemake.input.model,
        snakemake.output[0],
        reference=snakemake.input.references,
        device=snakemake.config["device"],
        threads=snakemake.threads,
        **snakemake.params.settings,
    )
