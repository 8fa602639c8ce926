# From a download to subword ids: intersect, split, tokenise, truecase, learn BPE, and encode.

import os

from balustrade.corpus.catalogue import DATASETS
from balustrade.corpus.parallel import languages_of_file
from balustrade.pipeline.variants import corpus_files

PARTS = ["train", "dev", "eval"]


rule download:
    """Download the demo's corpus, or one of NLTK's treebanks."""
    output:
        directory(own("downloads/{dataset}")),
    log:
        own("logs/download.{dataset}.log"),
    wildcard_constraints:
        dataset=one_of(DATASETS),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.light),
    params:
        downloads=Unstamped(setting("downloads")),
    script:
        "../scripts/download.py"


def europarl_archive(wildcards):
    archive = config_of(wildcards).corpus.archive
    return [os.path.expanduser(archive)] if archive else []


rule get_europarl:
    """Unpack the languages' parts of Europarl, from a download or from the user's archive."""
    output:
        directory(own("downloads/europarl")),
    log:
        own("logs/get_europarl.log"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.light),
    params:
        **settings("languages", "downloads.europarl_sha256"),
        users_files=europarl_archive,
        downloads=Unstamped(setting("downloads")),
    script:
        "../scripts/get_europarl.py"


def text_files(wildcards):
    """Return `corpus.files`: a list of sets of line-aligned files, each by its languages."""
    return corpus_files(config_of(wildcards))


def column_order(wildcards):
    """Return the order of each set's languages, which matters if they share a file's columns."""
    sets = text_files(wildcards)
    if any(len(languages_of_file(files, language)) > 1 for files in sets for language in files):
        return [list(files) for files in sets]
    return None


def downloaded_corpus(wildcards):
    source = config_of(wildcards).corpus.source
    return None if source == "files" else source


# These two rules have an output for each language, so a variant with other languages gets its own.
for suffix, languages, variants in PLAN.grouped(lambda each: each.languages):

    rule:
        """Keep the sentences that the corpus has in every language."""
        name:
            f"intersect{suffix}"
        input:
            download=shared("downloads/{corpus}", corpus=downloaded_corpus),
        output:
            text=[own(f"corpus/all.{language}.txt") for language in languages],
            report=own("corpus/intersection.json"),
        log:
            own("logs/intersect.log"),
        wildcard_constraints:
            variant=variants,
        conda:
            ENVIRONMENT
        resources:
            **needs(Sizes.corpus),
        params:
            **settings("languages", "corpus.source", "corpus.encoding"),
            files=text_files,
            columns=column_order,  # only for the stamp, since `files` is equal in any order
            pivot=lambda w: config_of(w).corpus.pivot if text_files(w) else "en",
            users_files=lambda w: [path for files in text_files(w) for path in files.values()],
        script:
            "../scripts/intersect.py"


for suffix, languages, variants in PLAN.grouped(lambda each: each.languages):

    rule:
        """Split the corpus in three, and keep the treebanks' sentences out of training."""
        name:
            f"split{suffix}"
        input:
            corpus=shared("corpus/all.{language}.txt", language=setting("languages")),
            # Each split has its own copy. Making a shared one again would redo all the splits.
            treebank_sentences=own("references/sentences.txt"),
        output:
            train=[own(f"corpus/train.{language}.txt") for language in languages],
            dev=[own(f"corpus/dev.{language}.txt") for language in languages],
            eval=[own(f"corpus/eval.{language}.txt") for language in languages],
            report=own("corpus/split.json"),
        log:
            own("logs/split.log"),
        wildcard_constraints:
            variant=variants,
        conda:
            ENVIRONMENT
        resources:
            **needs(Sizes.corpus),
        params:
            **settings("corpus.development", "corpus.evaluation", "corpus.max_training"),
            **settings("corpus.shuffle", "seed"),
        script:
            "../scripts/split.py"


def comes_tokenised(wildcards):
    corpus = config_of(wildcards).corpus
    return corpus.tokenised or corpus.source == "comtrans"


rule tokenise:
    """Separate one language's words by spaces, as Moses does."""
    input:
        texts=shared("corpus/{part}.{language}.txt", part=PARTS),
    output:
        [own(f"words/{part}.{{language}}.txt") for part in PARTS],
    log:
        own("logs/tokenise.{language}.log"),
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.text),
    params:
        tokenised=comes_tokenised,
    script:
        "../scripts/tokenise.py"


rule truecase:
    """Learn each word's usual case, and give it to the words that start a sentence."""
    input:
        words=shared("words/{part}.{language}.txt", part=PARTS),
        training=shared("words/train.{language}.txt"),
    output:
        words=[own(f"truecased/{part}.{{language}}.txt") for part in PARTS],
        truecaser=own("truecased/forms.{language}.txt"),
    log:
        own("logs/truecase.{language}.log"),
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.text),
    script:
        "../scripts/truecase.py"


def casing(wildcards):
    """Return the folder of the words that the translators read."""
    return "truecased" if config_of(wildcards).corpus.truecase else "words"


rule learn_subwords:
    """Learn one BPE vocabulary for all languages."""
    input:
        words=shared("{words}/train.{language}.txt", words=casing, language=setting("languages")),
    output:
        own("subwords/subwords.model"),
    log:
        own("logs/learn_subwords.log"),
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.subwords),
    params:
        **settings("subwords.longest_piece"),
        key="subwords.size",
        size=lambda w: config_of(w).subwords.sizes()[0],
        exact=lambda w: config_of(w).subwords.size is not None,
    script:
        "../scripts/learn_subwords.py"


rule encode:
    """Turn one language's words into subword ids."""
    input:
        words=shared("{words}/{part}.{language}.txt", words=casing, part=PARTS),
        subwords=shared("subwords/subwords.model"),
    output:
        [own(f"subwords/{part}.{{language}}.npy") for part in PARTS],
    log:
        own("logs/encode.{language}.log"),
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.text),
    script:
        "../scripts/encode.py"


def target_size(wildcards):
    """Return `subwords.target_size` or its default. With None, decoders use the shared one."""
    return config_of(wildcards).subwords.sizes()[1]


rule learn_target_subwords:
    """Learn a smaller vocabulary for the decoders that write one language."""
    input:
        words=shared("{words}/train.{language}.txt", words=casing, language=lambda w: [w.language]),
    output:
        own("subwords/target/{language}.model"),
    log:
        own("logs/learn_target_subwords.{language}.log"),
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.subwords),
    params:
        **settings("subwords.longest_piece"),
        key="subwords.target_size",
        size=target_size,
        exact=lambda w: config_of(w).subwords.target_size is not None,
    script:
        "../scripts/learn_subwords.py"


rule encode_target:
    """Turn one language's words into the ids of that smaller vocabulary."""
    input:
        words=shared("{words}/{part}.{language}.txt", words=casing, part=PARTS),
        subwords=shared("subwords/target/{language}.model"),
    output:
        [own(f"subwords/target/{part}.{{language}}.npy") for part in PARTS],
    log:
        own("logs/encode_target.{language}.log"),
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.text),
    script:
        "../scripts/encode.py"
