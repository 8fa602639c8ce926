import logging

from balustrade.jobs.earlier_models import keeping, link_outputs
from balustrade.jobs.running import running
from balustrade.jobs.training import train

with running(snakemake) as work:
    work.taken_over = link_outputs(snakemake)
    if work.taken_over is None:
        with keeping(snakemake) as folder:
            train(snakemake, folder)
        link_outputs(snakemake)
    else:
        logging.getLogger("balustrade").info("reused a model with the same data and settings")
