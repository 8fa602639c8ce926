from dataclasses import asdict, replace

from balustrade.api.attend import attend
from balustrade.pipeline.jobs import running

with running(snakemake):
    params = snakemake.params
    model = replace(params.model.open(), precision=params.precision, untrained=params.untrained)
    attend(
        output=snakemake.output[0],
        reference=snakemake.input.references,
        name=params.name,
        limit=params.limit,
        max_length=params.max_length,
        strip_punctuation=params.strip_punctuation,
        hardened=params.hardened,
        states=params.states,
        device=params.device,
        threads=snakemake.threads,
        **asdict(model) | params.twin,
    )
