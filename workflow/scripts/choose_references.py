from balustrade.jobs.references import choose_references, model_lengths, share_in_corpus
from balustrade.jobs.running import running
from balustrade.study.rows import write_records
from balustrade.study.subjects import ReferenceSet
from balustrade.support.files import read_json, write_lines
from balustrade.support.text import read_lines
from balustrade.treebanks.reading import Treebank

with running(snakemake):
    files, settings = snakemake.input, snakemake.params.settings
    chosen, skipped = choose_references(
        Treebank(files.trees),
        model_lengths(files.subwords, files.truecaser, settings["models"]),
        (line for path in files.training for line in read_lines(path)),
        settings["sentences"],
        settings["max_length"],
        **settings["choice"],
    )
    write_lines(snakemake.output.trees, (tree.to_json() for tree in chosen))
    reference_set = ReferenceSet(
        **read_json(files.naming),
        sentences=len(chosen),
        skipped=skipped,
        stripped=settings["stripped"],
        in_corpus=share_in_corpus(chosen, read_lines(files.corpus[0])) if files.corpus else None,
    )
    write_records(snakemake.output.reference_set, ReferenceSet, [reference_set])
