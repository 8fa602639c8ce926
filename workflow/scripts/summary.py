from balustrade.pipeline.jobs import running
from balustrade.reporting.results import Results
from balustrade.reporting.summary import in_brief, summarise
from balustrade.study.answers import verdicts_by_language
from balustrade.support.files import write_json, write_lines

with running(snakemake):
    params = snakemake.params
    outcome = Results(snakemake.input).outcome(params.checkpoints, params.translators)
    write_lines(snakemake.output.summary, summarise(outcome))
    write_json(snakemake.output.verdicts, verdicts_by_language(outcome.found))
    write_lines(snakemake.output.brief, in_brief(outcome))
