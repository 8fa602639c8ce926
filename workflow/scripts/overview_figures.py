from balustrade.experiment.jobs import logged
from balustrade.files import read_json
from balustrade.report.figures.canvas import write_figures
from balustrade.report.figures.overview import overview_figures

with logged(snakemake.log[0]):
    scores, heads = ([*map(read_json, snakemake.input[name])] for name in ("scores", "heads"))
    write_figures(snakemake.output[0], overview_figures(scores, heads, snakemake.input.curves))
