from balustrade.induction.protocols import find_protocol
from balustrade.pipeline.jobs import running
from balustrade.pipeline.studies import open_study
from balustrade.study.fitted import carry_over
from balustrade.study.records import read_records, write_records
from balustrade.study.rows import ParserRow

with running(snakemake), open_study(snakemake) as study:
    params, files = snakemake.params, snakemake.input
    protocols = [*map(find_protocol, params.protocols)]
    folders = dict(zip(params.languages, files.parsers, strict=True))
    reached = max((row.reached for row in read_records(ParserRow, *files.fitted)), default=0)
    write_records(snakemake.output[0], ParserRow, carry_over(study, protocols, folders, reached))
