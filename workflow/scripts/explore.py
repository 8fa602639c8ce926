from balustrade.experiment.jobs import logged
from balustrade.files import read_json, write_lines
from balustrade.report.explorer.writing import render
from balustrade.scoring.study import Study

with (
    logged(snakemake.log[0]),
    Study.open(snakemake.input, snakemake.params.max_length, snakemake.threads) as study,
):
    page = render(
        study.pool,
        study.cases("paper"),
        read_json(snakemake.input.heads)["heads"],
        study.pool.head_indices(read_json(snakemake.input.selection)["heads"]),
        snakemake.params.sentences,
        snakemake.params.max_length,
    )
    write_lines(snakemake.output[0], [page])
