from balustrade.experiment.jobs import logged
from balustrade.files import read_json
from balustrade.report.figures.canvas import write_figures
from balustrade.report.figures.system import system_figures
from balustrade.scoring.study import Study

with (
    logged(snakemake.log[0]),
    Study.open(snakemake.input, snakemake.params.max_length, snakemake.threads) as study,
):
    figures = system_figures(
        study.pool,
        study.cases("paper"),
        snakemake.params.sentences,
        snakemake.params.heads,
        [read_json(path) for path in snakemake.input.selections],
        read_json(snakemake.input.heads),
    )
    write_figures(snakemake.output[0], figures)
