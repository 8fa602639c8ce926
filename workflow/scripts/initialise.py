from balustrade.corpus.subwords import Subwords
from balustrade.corpus.tokenise import load_truecasers
from balustrade.nmt.model import seeded_transformer
from balustrade.nmt.translator import Translator
from balustrade.pipeline.jobs import running

with running(snakemake):
    subwords, params = Subwords.load(snakemake.input.subwords), snakemake.params
    model = seeded_transformer(params.shape, len(subwords), params.seed)
    casing = load_truecasers(params.truecased, snakemake.input.truecasers)
    Translator(model, subwords, {"seed": params.seed}, truecasers=casing).save(snakemake.output[0])
