# Get each language's reference trees from one of three sources, and choose the sentences to score.
# Each source has its own folder, since Snakemake does not notice when a file gets another rule.

from balustrade.stages import references as reference_stages


rule read_treebank:
    input:
        inputs(reference_stages.read_treebank),
    output:
        trees=f"{OUT}/references/treebank/{{language}}.jsonl",
        naming=f"{OUT}/references/treebank/{{language}}.json",
    log:
        f"{OUT}/logs/read_treebank.{{language}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.light),
    params:
        **PLAN.params(reference_stages.read_treebank),
    script:
        "../scripts/read_treebank.py"


# Downloads are local, since compute nodes are often offline.
rule fetch_stanza:
    output:
        f"{OUT}/downloads/stanza.{{language}}.{{parser}}.json",
    log:
        f"{OUT}/logs/fetch_stanza.{{language}}.{{parser}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.light),
    script:
        "../scripts/fetch_stanza.py"


rule fetch_pretrained:
    input:
        inputs(reference_stages.fetch_pretrained),
    output:
        f"{OUT}/downloads/{{part}}.{{name}}.json",
    log:
        f"{OUT}/logs/fetch_{{part}}.{{name}}.log",
    wildcard_constraints:
        part="pretrained|tokeniser",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.light),
    params:
        **PLAN.params(reference_stages.fetch_pretrained),
    script:
        "../scripts/fetch_pretrained.py"


rule parse_stanza:
    input:
        inputs(reference_stages.parse_stanza),
    output:
        trees=f"{OUT}/references/stanza/{{language}}.jsonl",
        naming=f"{OUT}/references/stanza/{{language}}.json",
    log:
        f"{OUT}/logs/parse_stanza.{{language}}.log",
    conda:
        ENVIRONMENT
    threads: PLAN.threads(Sizes.parsing)
    resources:
        **PLAN.resources(Sizes.parsing, gpu=True),
    params:
        **PLAN.params(reference_stages.parse_stanza),
    script:
        "../scripts/parse_stanza.py"


rule parse_command:
    input:
        inputs(reference_stages.parse_command),
    output:
        trees=f"{OUT}/references/command/{{language}}.jsonl",
        naming=f"{OUT}/references/command/{{language}}.json",
    log:
        f"{OUT}/logs/parse_command.{{language}}.log",
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.parsing),
    params:
        **PLAN.params(reference_stages.parse_command),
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
        **PLAN.resources(Sizes.light),
    script:
        "../scripts/treebank_sentences.py"


rule choose_references:
    input:
        inputs(reference_stages.choose_references),
    output:
        trees=f"{OUT}/references/{{language}}.jsonl",
        reference_set=f"{OUT}/references/{{language}}.json",
    log:
        f"{OUT}/logs/choose_references.{{language}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.text),
    params:
        **PLAN.params(reference_stages.choose_references),
    script:
        "../scripts/choose_references.py"
