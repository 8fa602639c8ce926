from itertools import chain
from pathlib import Path

import pandas as pd

from balustrade.pipeline.jobs import running
from balustrade.reporting.answers import answer_figures
from balustrade.reporting.canvas import write_figures
from balustrade.reporting.cuts import cuts_figures
from balustrade.reporting.differences import changes_figures
from balustrade.reporting.fitted import fitted_figures
from balustrade.reporting.masking import masking_figures
from balustrade.reporting.overview import overview_figures
from balustrade.reporting.results import Results
from balustrade.reporting.series import series_figures
from balustrade.study.answers import findings

with running(snakemake):
    rows = Results(snakemake.input, snakemake.params.variants).rows
    curves = {Path(path).stem: pd.read_csv(path, sep="\t") for path in snakemake.input.curves}
    figures = chain(
        answer_figures(findings(rows("scores"), rows("fitted"), rows("probes"))),
        series_figures(rows("fitted"), rows("probes"), rows("steps")),
        cuts_figures(rows("cuts")),
        fitted_figures(rows("fitted"), rows("arcs"), rows("carried")),
        overview_figures(rows("scores"), rows("heads"), curves, rows("variants")),
        changes_figures(rows("comparisons")),
        masking_figures(rows("trials")),
    )
    write_figures(snakemake.output[0], figures)
