from balustrade.attention.attending import attend
from balustrade.experiment.jobs import logged
from balustrade.experiment.sources import model_folder

with logged(snakemake.log[0]):
    model = snakemake.params.model
    attend(
        model_folder(model, snakemake.input.model),
        snakemake.output[0],
        reference=snakemake.input.references,
        device=snakemake.config["device"],
        threads=snakemake.threads,
        **{key: model[key] for key in ("name", "prefix", "untrained")},
        **snakemake.params.settings,
    )
