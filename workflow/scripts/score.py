from balustrade.induction.methods import find_method
from balustrade.induction.protocols import find_protocol
from balustrade.pipeline.jobs import running
from balustrade.pipeline.studies import open_study
from balustrade.study.records import write_records
from balustrade.study.rows import ScoreRow

with running(snakemake), open_study(snakemake) as study:
    params = snakemake.params
    protocols = [*map(find_protocol, params.protocols)]
    methods = [*map(find_method, params.methods)]
    rows = study.scores(protocols, methods, params.controls, params.layer_means)
    write_records(snakemake.output[0], ScoreRow, rows)
