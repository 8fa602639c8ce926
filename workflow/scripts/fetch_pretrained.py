from balustrade.jobs.running import running
from balustrade.models.hub import fetch_model
from balustrade.support.files import write_json

with running(snakemake):
    write_json(snakemake.output[0], fetch_model(**snakemake.params.settings))
