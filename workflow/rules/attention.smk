# Dump each encoder's attention over the sentences that have reference trees.

DUMPING = {key: EXTRACTION[key] for key in ("max_length", "strip_punctuation", "hardened")}


rule dump:
    input:
        model=f"{OUT}/models/{{system}}",
        references=rules.choose_references.output.trees,
    output:
        f"{OUT}/attention/{{language}}/{{system}}.h5",
    log:
        f"{OUT}/logs/dump.{{language}}.{{system}}.log",
    wildcard_constraints:
        system=one_of([UNTRAINED, *TRANSLATORS]),
    conda:
        ENVIRONMENT
    threads: SIZES.threads
    resources:
        **SITE.resources(SIZES.inference(EXTRACTION["sentences"]), GPU),
    params:
        settings=DUMPING,
        code=code("dump"),
    script:
        "../scripts/dump.py"


# Local, since compute nodes are often offline.
rule fetch_pretrained:
    output:
        f"{OUT}/downloads/pretrained.{{name}}.json",
    log:
        f"{OUT}/logs/fetch_pretrained.{{name}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    params:
        model=hub_name,
    script:
        "../scripts/fetch_pretrained.py"


rule dump_pretrained:
    input:
        model=pretrained_inputs,
        references=rules.choose_references.output.trees,
    output:
        f"{OUT}/attention/{{language}}/{{system}}.h5",
    log:
        f"{OUT}/logs/dump_pretrained.{{language}}.{{system}}.log",
    wildcard_constraints:
        system=one_of([name + end for name in PRETRAINED for end in ("", f".{UNTRAINED}")]),
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.pretrained(), GPU),
    params:
        model=pretrained_settings,
        settings=DUMPING,
        code=code("dump_pretrained"),
    script:
        "../scripts/dump_pretrained.py"
