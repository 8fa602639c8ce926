from balustrade.corpus.subwords import Subwords
from balustrade.corpus.tokenise import Truecaser
from balustrade.pipeline.jobs import running
from balustrade.pipeline.pretrained import PretrainedFiles
from balustrade.study.records import write_records
from balustrade.study.references import Length, choose_references, share_in_corpus
from balustrade.study.subjects import ReferenceSet
from balustrade.support.files import read_json, write_lines
from balustrade.support.limits import FITTING_SENTENCES
from balustrade.support.text import read_lines
from balustrade.treebanks.reading import Treebank


def translators_length(subwords_file: str, truecaser_file: str) -> Length:
    subwords = Subwords.load(subwords_file)
    truecase = Truecaser.load(truecaser_file) if truecaser_file else Truecaser([])
    return lambda words, _text: len(subwords.encode(truecase(words)))


def pretrained_length(model: PretrainedFiles) -> Length:
    from balustrade.models.tokeniser import Aligner  # loads transformers

    aligner = Aligner.load(model.open())
    if model.sink:  # only the weights tell whether the model gets one, so count it
        aligner.add_sink()
    return aligner.length


with running(snakemake):
    files, params = snakemake.input, snakemake.params
    lengths = [translators_length(files.subwords, files.truecaser)] if files.subwords else []
    chosen, skipped = choose_references(
        Treebank(files.trees),
        [*lengths, *map(pretrained_length, params.models)],
        read_lines(files.training) if files.training else [],
        params.sentences,
        params.max_length,
        params.from_train_part or FITTING_SENTENCES,
        params.sample_seed,
    )
    write_lines(snakemake.output.trees, (tree.to_json() for tree in chosen))
    reference_set = ReferenceSet(
        **read_json(files.naming),
        sentences=len(chosen),
        skipped=skipped,
        stripped=params.strip_punctuation,
        in_corpus=share_in_corpus(chosen, read_lines(files.corpus)) if files.corpus else None,
    )
    write_records(snakemake.output.reference_set, ReferenceSet, [reference_set])
