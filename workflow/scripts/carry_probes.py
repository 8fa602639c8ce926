from balustrade.induction.protocols import find_protocol
from balustrade.jobs.running import running
from balustrade.jobs.studies import open_study
from balustrade.study.fitted import carry_over
from balustrade.study.rows import ParserRow, read_records, write_records

with running(snakemake), open_study(snakemake) as study:
    settings, files = snakemake.params.settings, snakemake.input
    protocols = [*map(find_protocol, settings["protocols"])]
    folders = dict(zip(settings["languages"], files.parsers, strict=True))
    reached = max((row.reached for row in read_records(ParserRow, *files.fitted)), default=0)
    write_records(snakemake.output[0], ParserRow, carry_over(study, protocols, folders, reached))
