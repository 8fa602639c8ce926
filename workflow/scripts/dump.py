from balustrade.attention.encoder import dump_attention
from balustrade.devices import claim_device
from balustrade.experiment.jobs import logged
from balustrade.syntax.treebank import read_treebank

with (
    logged(snakemake.log[0]),
    claim_device(snakemake.config["device"], snakemake.threads) as device,
):
    references = read_treebank(snakemake.input.references).references
    sentences = (tree.words for tree in references)
    dump_attention(snakemake.input.model, sentences, snakemake.output[0], device)
