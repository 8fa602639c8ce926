from balustrade.induction.methods import find_method
from balustrade.induction.protocols import find_protocol
from balustrade.pipeline.jobs import running
from balustrade.pipeline.studies import open_study
from balustrade.study.measuring import describe_heads
from balustrade.study.records import write_records
from balustrade.study.rows import HeadsRow

with running(snakemake), open_study(snakemake) as study:
    params = snakemake.params
    method, protocol = find_method(params.method), find_protocol(params.protocol)
    write_records(snakemake.output[0], HeadsRow, [describe_heads(study, method, protocol)])
