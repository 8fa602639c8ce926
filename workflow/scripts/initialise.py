from balustrade.corpus.subwords import Subwords
from balustrade.experiment.jobs import logged
from balustrade.nmt.model import seeded_transformer
from balustrade.nmt.settings import Architecture
from balustrade.nmt.translator import Translator

with logged(snakemake.log[0]):
    subwords, seed = Subwords.load(snakemake.input[0]), snakemake.params.seed
    model = seeded_transformer(Architecture(**snakemake.params.model), len(subwords), seed)
    Translator(model, subwords, {"seed": seed}).save(snakemake.output[0])
