from balustrade.files import write_json
from balustrade.jobs.running import running
from balustrade.models.hub import fetch_model

with running(snakemake):
    write_json(snakemake.output[0], fetch_model(**snakemake.params.settings))
