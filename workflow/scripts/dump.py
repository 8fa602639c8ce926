from balustrade.api.attend import attend
from balustrade.pipeline.jobs import running

with running(snakemake):
    params = snakemake.params
    attend(
        snakemake.input.model,
        snakemake.output[0],
        reference=snakemake.input.references,
        language=snakemake.wildcards.language,
        max_length=params.max_length,
        strip_punctuation=params.strip_punctuation,
        hardened=params.hardened,
        states=params.states,
        device=params.device,
        threads=snakemake.threads,
        **params.twin,
    )
