from balustrade.jobs.result_rows import read_outcome
from balustrade.jobs.running import running
from balustrade.reporting.summary import in_brief, summarise
from balustrade.study.answers import verdicts_by_language
from balustrade.support.files import write_json, write_lines

with running(snakemake):
    outcome = read_outcome(snakemake)
    write_lines(snakemake.output[0], summarise(outcome))
    write_json(snakemake.output[1], verdicts_by_language(outcome.found))
    write_lines(snakemake.output[2], in_brief(outcome))
