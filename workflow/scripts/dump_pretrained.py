from dataclasses import asdict

from balustrade.api.attend import attend
from balustrade.jobs.running import machine_setting, running

with running(snakemake):
    settings = snakemake.params.settings
    attend(
        output=snakemake.output[0],
        reference=snakemake.input.references,
        device=machine_setting(snakemake, "device"),
        threads=snakemake.threads,
        **asdict(settings["model"].open()) | settings["options"],
    )
