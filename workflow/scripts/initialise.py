from balustrade.corpus.subwords import Subwords
from balustrade.corpus.truecase import load_truecasers
from balustrade.jobs.running import running
from balustrade.nmt.model import seeded_transformer
from balustrade.nmt.translator import Translator

with running(snakemake):
    subwords, settings = Subwords.load(snakemake.input.subwords), snakemake.params.settings
    model = seeded_transformer(settings["shape"], len(subwords), settings["seed"])
    casing = load_truecasers(settings["truecased"], snakemake.input.truecasers)
    Translator(model, subwords, {"seed": settings["seed"]}, truecasers=casing).save(
        snakemake.output[0]
    )
