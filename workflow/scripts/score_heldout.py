from balustrade.induction.methods import find_method
from balustrade.jobs.running import running
from balustrade.jobs.studies import open_study
from balustrade.protocols.protocol import find_protocol
from balustrade.results.rows import ScoreRow
from balustrade.results.storage import write_records
from balustrade.selection.heads import SearchSettings

with running(snakemake), open_study(snakemake) as study:
    settings = snakemake.params.settings
    protocols = [*map(find_protocol, settings["protocols"])]
    methods = [*map(find_method, settings["methods"])]
    search = SearchSettings(**settings["selection"])
    rows = study.heldout(protocols, methods, search, settings["with_random"])
    write_records(snakemake.output[0], ScoreRow, rows)
