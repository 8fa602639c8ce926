from balustrade.experiment.jobs import logged
from balustrade.files import write_json
from balustrade.scoring.evaluation import evaluate

with logged(snakemake.log[0]):
    for baseline, output in snakemake.output.items():
        scores = evaluate(
            snakemake.input.dump,
            snakemake.input.references,
            baseline=baseline,
            max_length=snakemake.params.max_length,
        )
        record = {**snakemake.wildcards, "system": baseline, "method": "baseline"}
        write_json(output, record | scores.summary())
