from balustrade.induction.methods import find_method
from balustrade.induction.protocols import find_protocol
from balustrade.jobs.running import running
from balustrade.jobs.studies import open_study
from balustrade.study.rows import ScoreRow, write_records

with running(snakemake), open_study(snakemake) as study:
    settings = snakemake.params.settings
    protocols = [*map(find_protocol, settings["protocols"])]
    methods = [*map(find_method, settings["methods"])]
    rows = study.scores(protocols, methods, settings["controls"], settings["layer_means"])
    write_records(snakemake.output[0], ScoreRow, rows)
