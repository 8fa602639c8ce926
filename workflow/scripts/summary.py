from balustrade.files import write_json, write_lines
from balustrade.jobs.result_rows import read_results, read_translators
from balustrade.jobs.running import running
from balustrade.reporting.summary import summarise
from balustrade.results.answers import answers, verdicts_by_language

with running(snakemake):
    scores, fitted = (read_results(snakemake, kind) for kind in ("scores", "fitted"))
    write_lines(snakemake.output[0], summarise(scores, fitted, read_translators(snakemake)))
    write_json(snakemake.output[1], verdicts_by_language(answers(scores, fitted)))
