from balustrade.corpus.ids import Sentences
from balustrade.corpus.tokenise import detokenise
from balustrade.devices import claim_device
from balustrade.files import write_lines
from balustrade.jobs.running import machine_setting, running
from balustrade.nmt.decoding import translate
from balustrade.nmt.translator import Translator

with (
    running(snakemake),
    claim_device(machine_setting(snakemake, "device"), snakemake.threads) as device,
):
    translator = Translator.load(snakemake.input.model, device)
    translations = translate(translator.model, Sentences.load(snakemake.input.ids))
    language = snakemake.params.settings["target"]
    lines = (detokenise(translator.decode(ids), language) for ids in translations)
    write_lines(snakemake.output[0], lines)
