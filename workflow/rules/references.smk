# Get each language's reference trees from one of three sources, and choose the sentences to score.
# Each source has its own folder, since Snakemake does not notice when a file gets another rule.


rule read_treebank:
    input:
        treebank_inputs,
    output:
        trees=f"{OUT}/references/treebank/{{language}}.jsonl",
        about=f"{OUT}/references/treebank/{{language}}.json",
    log:
        f"{OUT}/logs/read_treebank.{{language}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    params:
        encoding=from_reference("encoding"),
        naming=reference_naming,
        code=code("read_treebank"),
    script:
        "../scripts/read_treebank.py"


# Local, since compute nodes are often offline.
rule fetch_stanza:
    output:
        f"{OUT}/downloads/stanza.{{language}}.{{parser}}.json",
    log:
        f"{OUT}/logs/fetch_stanza.{{language}}.{{parser}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    script:
        "../scripts/fetch_stanza.py"


rule parse_stanza:
    input:
        words=f"{OUT}/words/eval.{{language}}.txt",
        models=stanza_inputs,
    output:
        trees=f"{OUT}/references/stanza/{{language}}.jsonl",
        about=f"{OUT}/references/stanza/{{language}}.json",
    log:
        f"{OUT}/logs/parse_stanza.{{language}}.log",
    conda:
        ENVIRONMENT
    threads: SIZES.parsing().threads
    resources:
        **SITE.resources(SIZES.parsing(), GPU),
    params:
        parser=from_reference("stanza_parser"),
        models=from_reference("models_folder"),
        naming=reference_naming,
        code=code("parse_stanza"),
    script:
        "../scripts/parse_stanza.py"


rule parse_command:
    input:
        f"{OUT}/words/eval.{{language}}.txt",
    output:
        trees=f"{OUT}/references/command/{{language}}.jsonl",
        about=f"{OUT}/references/command/{{language}}.json",
    log:
        f"{OUT}/logs/parse_command.{{language}}.log",
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.parsing()),
    params:
        command=from_reference("command"),
        naming=reference_naming,
        code=code("parse_command"),
    script:
        "../scripts/parse_command.py"


# It declares no input, so that new reference trees retrain nothing; `choose_references` then keeps
# any sentence that was trained on from being scored. `ancient` would not do: while the job behind
# an ancient input is due, Snakemake overlooks every change in the jobs after it.
rule treebank_sentences:
    output:
        temp(f"{OUT}/references/sentences.txt"),
    log:
        f"{OUT}/logs/treebank_sentences.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    script:
        "../scripts/treebank_sentences.py"


rule choose_references:
    input:
        unpack(all_references),
        unpack(reader_inputs),
    output:
        trees=f"{OUT}/references/{{language}}.jsonl",
        about=f"{OUT}/references/{{language}}.json",
    log:
        f"{OUT}/logs/choose_references.{{language}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.text()),
    params:
        models=reader_settings,
        sentences=EXTRACTION["sentences"],
        max_length=EXTRACTION["max_length"],
        stripped=EXTRACTION["strip_punctuation"],
        code=code("choose_references"),
    script:
        "../scripts/choose_references.py"
