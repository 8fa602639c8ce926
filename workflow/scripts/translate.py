from balustrade.corpus.subwords import EncodedSentences
from balustrade.corpus.tokenise import detokenise
from balustrade.nmt.translator import Translator, translate
from balustrade.pipeline.jobs import running
from balustrade.support.devices import claim_device
from balustrade.support.files import write_lines

with (
    running(snakemake),
    claim_device(snakemake.params.device, snakemake.threads) as device,
):
    translator = Translator.load(snakemake.input.model, device)
    translations = translate(translator.model, EncodedSentences.load(snakemake.input.ids))
    language = snakemake.params.target
    lines = (detokenise(translator.decode(ids), language) for ids in translations)
    write_lines(snakemake.output[0], lines)
