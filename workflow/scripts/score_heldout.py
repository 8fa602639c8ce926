from balustrade.induction.methods import find_method
from balustrade.induction.protocols import find_protocol
from balustrade.pipeline.jobs import running
from balustrade.pipeline.studies import open_study
from balustrade.scoring.selection import SearchSettings
from balustrade.study.records import write_records
from balustrade.study.rows import ScoreRow

with running(snakemake), open_study(snakemake) as study:
    params = snakemake.params
    protocols = [*map(find_protocol, params.protocols)]
    methods = [*map(find_method, params.methods)]
    search = SearchSettings(params.sentences, params.objective, params.max_heads)
    rows = study.heldout(protocols, methods, search, params.with_random)
    write_records(snakemake.output[0], ScoreRow, rows)
