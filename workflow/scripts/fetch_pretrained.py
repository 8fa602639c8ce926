from balustrade.models.hub import fetch_model
from balustrade.pipeline.jobs import running
from balustrade.support.files import write_json

with running(snakemake):
    model, revision = snakemake.params.model
    with_weights = snakemake.wildcards.part == "pretrained"
    write_json(snakemake.output[0], fetch_model(model, revision, with_weights))
