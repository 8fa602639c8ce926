from balustrade.experiment.jobs import logged
from balustrade.files import write_json
from balustrade.scoring.evaluation import evaluate

with logged(snakemake.log[0]):
    scores = evaluate(
        snakemake.input.dump,
        snakemake.input.references,
        layer_means=snakemake.params.layer_means,
        max_length=snakemake.params.max_length,
    )
    record = {**snakemake.wildcards, "method": "balusters", **scores.summary()}
    write_json(snakemake.output[0], record)
