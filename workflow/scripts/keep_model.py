from pathlib import Path

from balustrade.jobs.earlier_models import keep
from balustrade.jobs.logs import logged

with logged(snakemake.log[0]):
    keep(Path(snakemake.log[0]).parents[1], snakemake.wildcards.training)
    Path(snakemake.output[0]).touch()
