from dataclasses import asdict

from balustrade.api.attend import attend
from balustrade.experiment.jobs import empty_if_no_twin, logged, machine_setting

with logged(snakemake.log[0]), empty_if_no_twin(snakemake):
    settings = snakemake.params.settings
    attend(
        output=snakemake.output[0],
        reference=snakemake.input.references,
        device=machine_setting(snakemake, "device"),
        threads=snakemake.threads,
        **asdict(settings["model"].open()) | settings["options"],
    )
