from balustrade.jobs.earlier_models import take_up
from balustrade.jobs.running import running
from balustrade.jobs.training import train

with running(snakemake) as work:
    work.taken_over = take_up(snakemake)
    if work.taken_over is None:
        train(snakemake)
