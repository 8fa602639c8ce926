from itertools import chain
from pathlib import Path

import pandas as pd

from balustrade.jobs.result_rows import read_results
from balustrade.jobs.running import running
from balustrade.reporting.figures.answer import answer_figures
from balustrade.reporting.figures.canvas import write_figures
from balustrade.reporting.figures.differences import changes_figures
from balustrade.reporting.figures.fitted import fitted_figures
from balustrade.reporting.figures.masking import masking_figures
from balustrade.reporting.figures.overview import overview_figures
from balustrade.results.findings import findings

with running(snakemake):
    scores, heads, variants = (read_results(snakemake, k) for k in ("scores", "heads", "variants"))
    curves = {Path(path).stem: pd.read_csv(path, sep="\t") for path in snakemake.input.curves}
    overview = overview_figures(scores, heads, curves, variants)
    fitted, arcs, carried = (read_results(snakemake, k) for k in ("fitted", "arcs", "carried"))
    found = findings(scores, fitted, read_results(snakemake, "probes"))
    first = chain(answer_figures(found), fitted_figures(fitted, arcs, carried))
    changes = changes_figures(read_results(snakemake, "comparisons"))
    masking = masking_figures(read_results(snakemake, "trials"))
    write_figures(snakemake.output[0], chain(first, overview, changes, masking))
