from balustrade.api.attend import attend
from balustrade.jobs.running import machine_setting, running

with running(snakemake):
    attend(
        snakemake.input.model,
        snakemake.output[0],
        reference=snakemake.input.references,
        language=snakemake.wildcards.language,
        device=machine_setting(snakemake, "device"),
        threads=snakemake.threads,
        **snakemake.params.settings["options"],
    )
