# Mask heads in the models under `masking.systems`, and cut arcs in those under `masking.cuts`.
# Each test is split into `masking.jobs` shards, which count from 1. The tables join them.

import os

from balustrade.interventions.material import pair_files
from balustrade.pipeline.variants import cut_source


def masked_heads(wildcards):
    """Return the heads to mask: by name, or as the `top` ones of a parser or of the selection."""
    masking = config_of(wildcards).masking
    entry = masking.system(wildcards.system)
    if entry.heads:
        return {"heads": entry.heads, "parser": None, "top": None}
    parser = entry.parser and os.path.expanduser(entry.parser)
    return {"heads": None, "parser": parser, "top": masking.top}


def masks_selected_heads(wildcards):
    heads = masked_heads(wildcards)
    return not (heads["heads"] or heads["parser"])


def parser_file(wildcards):
    parser = masked_heads(wildcards)["parser"]
    return [parser] if parser else []


rule mask_heads:
    """Measure a translator's loss and BLEU with some heads masked, and with random ones masked."""
    input:
        selection=shared("selection/{language}/{system}.add.json", when=masks_selected_heads),
        model=shared("models/{system}"),
        text=shared("corpus/eval.{language}.txt"),
        target=shared("corpus/eval.{target}.txt", target=target_language),
    output:
        own("masking/{language}/{system}.{mask}.{shard}.jsonl"),
    log:
        own("logs/mask_heads.{language}.{system}.{mask}.{shard}.log"),
    wildcard_constraints:
        system=PLAN.any_of(lambda variant: variant.translators),
        mask="zero|uniform",
        shard="[1-9][0-9]*",
    conda:
        ENVIRONMENT
    threads: PLAN.threads(Sizes.masking)
    resources:
        **needs(Sizes.masking, gpu=True),
    params:
        **settings("masking.random_sets", "masking.limit", "masking.jobs"),
        **settings("extraction.max_length", "seed"),
        system=system_of,
        heads=masked_heads,
        tokenised=comes_tokenised,
        users_files=parser_file,
        device=DEVICE,
    script:
        "../scripts/mask_heads.py"


def minimal_pairs(wildcards):
    return config_of(wildcards).masking.pairs.get(wildcards.language)


def masking_files(wildcards):
    pairs = pair_files(path) if (path := minimal_pairs(wildcards)) else []
    return [*parser_file(wildcards), *pretrained_of(wildcards).own_files(), *map(str, pairs)]


rule mask_pretrained_heads:
    """Mask a language model's heads, on minimal pairs, or else on the reference's sentences."""
    input:
        selection=shared("selection/{language}/{system}.add.json", when=masks_selected_heads),
        downloads=lambda w: model_files(w).downloads,
        references=shared("references/{language}.jsonl", when=lambda w: not minimal_pairs(w)),
    output:
        own("masking/{language}/{system}.{mask}.{shard}.jsonl"),
    log:
        own("logs/mask_pretrained_heads.{language}.{system}.{mask}.{shard}.log"),
    wildcard_constraints:
        system=PLAN.any_of(lambda variant: variant.pretrained),
        mask="zero|uniform",
        shard="[1-9][0-9]*",
    conda:
        ENVIRONMENT
    threads: PLAN.threads(Sizes.masking_pretrained)
    resources:
        **needs(Sizes.masking_pretrained, gpu=True),
    params:
        **settings("masking.random_sets", "masking.limit", "masking.jobs"),
        **settings("extraction.max_length", "seed"),
        system=system_of,
        heads=masked_heads,
        model=model_files,
        precision=lambda w: pretrained_of(w).precision,
        pairs=minimal_pairs,
        users_files=masking_files,
        device=DEVICE,
    script:
        "../scripts/mask_heads.py"


def arcs_of(wildcards):
    """Return the source of the arcs: `masking.arcs.LANG`, or else the language's reference."""
    return cut_source(config_of(wildcards), wildcards.language)


def arc_files(wildcards):
    source = arcs_of(wildcards)
    return source.own_files() if source.entry.source == "treebank" else []


rule cut_arcs:
    """Measure a language model's loss with attention cut along dependency arcs, and elsewhere."""
    input:
        downloads=lambda w: model_files(w).downloads,
        treebank=shared("downloads/{dataset}", dataset=lambda w: arcs_of(w).dataset),
        parsed=shared(
            "references/{language}.jsonl", when=lambda w: arcs_of(w).entry.source != "treebank"
        ),
    output:
        own("cuts/{language}/{system}.{shard}.jsonl"),
    log:
        own("logs/cut_arcs.{language}.{system}.{shard}.log"),
    wildcard_constraints:
        system=PLAN.any_of(lambda variant: variant.pretrained),
        shard="[1-9][0-9]*",
    conda:
        ENVIRONMENT
    threads: PLAN.threads(Sizes.cutting)
    resources:
        **needs(Sizes.cutting, gpu=True),
    params:
        **settings("masking.limit", "masking.jobs", "extraction.max_length", "seed"),
        system=system_of,
        model=model_files,
        precision=lambda w: pretrained_of(w).precision,
        files=arc_files,
        encoding=lambda w: arcs_of(w).encoding if arc_files(w) else "utf-8",
        reference=lambda w: arcs_of(w).naming().get("name", "Stanza"),
        users_files=lambda w: [*pretrained_of(w).own_files(), *arc_files(w)],
        device=DEVICE,
    script:
        "../scripts/cut_arcs.py"
