from balustrade.files import write_json, write_lines
from balustrade.jobs.result_rows import read_results
from balustrade.jobs.running import running
from balustrade.reporting.summary import summarise
from balustrade.results.answers import answers, verdicts_by_language

with running(snakemake):
    scores, heldout, fitted = (read_results(snakemake, k) for k in ("scores", "heldout", "fitted"))
    write_lines(snakemake.output[0], summarise(scores, heldout, fitted))
    write_json(snakemake.output[1], verdicts_by_language(answers(scores, fitted)))
