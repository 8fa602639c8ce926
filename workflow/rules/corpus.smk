# From a download to subword ids: intersect, split, tokenise, truecase, learn BPE, and encode.

from balustrade.corpus.catalogue import DATASETS
from balustrade.stages import corpus as corpus_stages

PARTS = corpus_stages.PARTS


rule download:
    output:
        directory(f"{OUT}/downloads/{{dataset}}"),
    log:
        f"{OUT}/logs/download.{{dataset}}.log",
    wildcard_constraints:
        dataset=one_of(DATASETS),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.light),
    script:
        "../scripts/download.py"


rule get_europarl:
    input:
        inputs(corpus_stages.get_europarl),
    output:
        directory(f"{OUT}/downloads/europarl"),
    log:
        f"{OUT}/logs/get_europarl.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.light),
    params:
        **PLAN.params(corpus_stages.get_europarl),
    script:
        "../scripts/get_europarl.py"


# These two have an output for each language, so a variant with other languages gets its own rules.
for suffix, languages, variants in PLAN.grouped(lambda each: each.languages):

    rule:
        name:
            f"intersect{suffix}"
        input:
            inputs(corpus_stages.intersect),
        output:
            text=[f"{OUT}/corpus/all.{language}.txt" for language in languages],
            report=f"{OUT}/corpus/intersection.json",
        log:
            f"{OUT}/logs/intersect.log",
        wildcard_constraints:
            variant=variants,
        conda:
            ENVIRONMENT
        resources:
            **PLAN.resources(Sizes.corpus),
        params:
            **PLAN.params(corpus_stages.intersect),
        script:
            "../scripts/intersect.py"


for suffix, languages, variants in PLAN.grouped(lambda each: each.languages):

    rule:
        name:
            f"split{suffix}"
        input:
            inputs(corpus_stages.split),
            # Each split has its own copy. Making a shared one again would redo all the splits.
            treebank_sentences=f"{OUT}/references/sentences.txt",
        output:
            train=[f"{OUT}/corpus/train.{language}.txt" for language in languages],
            dev=[f"{OUT}/corpus/dev.{language}.txt" for language in languages],
            eval=[f"{OUT}/corpus/eval.{language}.txt" for language in languages],
            report=f"{OUT}/corpus/split.json",
        log:
            f"{OUT}/logs/split.log",
        wildcard_constraints:
            variant=variants,
        conda:
            ENVIRONMENT
        resources:
            **PLAN.resources(Sizes.corpus),
        params:
            **PLAN.params(corpus_stages.split),
        script:
            "../scripts/split.py"


rule tokenise:
    input:
        inputs(corpus_stages.tokenise),
    output:
        [f"{OUT}/words/{part}.{{language}}.txt" for part in PARTS],
    log:
        f"{OUT}/logs/tokenise.{{language}}.log",
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.text),
    params:
        **PLAN.params(corpus_stages.tokenise),
    script:
        "../scripts/tokenise.py"


# Only with `corpus.truecase`. A parser of reference trees still reads the words as they were.
rule truecase:
    input:
        inputs(corpus_stages.truecase),
    output:
        words=[f"{OUT}/truecased/{part}.{{language}}.txt" for part in PARTS],
        truecaser=f"{OUT}/truecased/forms.{{language}}.txt",
    log:
        f"{OUT}/logs/truecase.{{language}}.log",
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.text),
    params:
        **PLAN.params(corpus_stages.truecase),
    script:
        "../scripts/truecase.py"


# One vocabulary for all languages.
rule learn_subwords:
    input:
        inputs(corpus_stages.learn_subwords),
    output:
        f"{OUT}/subwords/subwords.model",
    log:
        f"{OUT}/logs/learn_subwords.log",
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.subwords),
    params:
        **PLAN.params(corpus_stages.learn_subwords),
    script:
        "../scripts/learn_subwords.py"


rule encode:
    input:
        inputs(corpus_stages.encode),
    output:
        [f"{OUT}/subwords/{part}.{{language}}.npy" for part in PARTS],
    log:
        f"{OUT}/logs/encode.{{language}}.log",
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.text),
    params:
        **PLAN.params(corpus_stages.encode),
    script:
        "../scripts/encode.py"


# With `subwords.target_size`, a decoder writes its language in a smaller vocabulary of its own.
rule learn_target_subwords:
    input:
        inputs(corpus_stages.learn_target_subwords),
    output:
        f"{OUT}/subwords/target/{{language}}.model",
    log:
        f"{OUT}/logs/learn_target_subwords.{{language}}.log",
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.subwords),
    params:
        **PLAN.params(corpus_stages.learn_target_subwords),
    script:
        "../scripts/learn_subwords.py"


rule encode_target:
    input:
        inputs(corpus_stages.encode_target),
    output:
        [f"{OUT}/subwords/target/{part}.{{language}}.npy" for part in PARTS],
    log:
        f"{OUT}/logs/encode_target.{{language}}.log",
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.text),
    params:
        **PLAN.params(corpus_stages.encode_target),
    script:
        "../scripts/encode.py"
