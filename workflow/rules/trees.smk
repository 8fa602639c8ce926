# Dump each encoder's attention, extract trees from it, score them, and select and describe heads.

from functools import cache
from importlib.metadata import version as installed_version

from balustrade.induction.controls import CONTROLS
from balustrade.induction.methods import BALUSTERS
from balustrade.induction.protocols import PAPER
from balustrade.pipeline.stamps import plugin_fingerprints
from balustrade.pipeline.variants import fitted_protocols
from balustrade.study.rivals import TWINS


def twin_options(wildcards):
    """Return the options of `attend` that make a twin, such as the model without its context."""
    twin = TWINS.get(system_of(wildcards).role)
    return dict(twin.options) if twin else {}


def fitted_systems(variant):
    systems = variant.systems if fitted_protocols(variant.config) else []
    return [each for each in systems if each.pretrained or variant.config.fitting.translators]


def stored_states(wildcards):
    """Return `attend`'s option `states`: the embeddings for a rival, or the hidden states too."""
    system, asked = system_of(wildcards), config_of(wildcards).extraction.states
    if not (system.trained and system in fitted_systems(variant_of(wildcards))):
        return False
    return asked == "all" or (asked == "pretrained" and system.pretrained) or "embeddings"


rule dump:
    """Store a translator's attention over the sentences that have reference trees."""
    input:
        model=shared("models/{model}", model=lambda w: system_of(w).model),
        references=shared("references/{language}.jsonl"),
    output:
        own("attention/{language}/{system}.h5"),
    log:
        own("logs/dump.{language}.{system}.log"),
    wildcard_constraints:
        system=PLAN.any_of(lambda each: [s.name for s in each.systems if not s.pretrained]),
    conda:
        ENVIRONMENT
    threads: PLAN.threads(Sizes.dumping)
    resources:
        **needs(Sizes.dumping, gpu=True),
    params:
        **settings("extraction.max_length", "extraction.strip_punctuation", "extraction.hardened"),
        states=stored_states,
        twin=twin_options,
        device=DEVICE,
    script:
        "../scripts/dump.py"


def pretrained_of(wildcards):
    """Return the job's entry of `pretrained`. An untrained model is made from its first step."""
    system = system_of(wildcards)
    model = variant_of(wildcards).pretrained[system.model]
    return model.first if system.role == "untrained" else model


def model_files(wildcards):
    return pretrained_files(wildcards, pretrained_of(wildcards))


@cache
def transformers_version():
    """That library holds a pretrained model's definition, so another release dumps it again."""
    return installed_version("transformers")


rule dump_pretrained:
    """Store a pretrained model's attention over the sentences that have reference trees."""
    input:
        downloads=lambda w: model_files(w).downloads,
        references=shared("references/{language}.jsonl"),
    output:
        own("attention/{language}/{system}.h5"),
    log:
        own("logs/dump_pretrained.{language}.{system}.log"),
    wildcard_constraints:
        system=PLAN.any_of(lambda each: [s.name for s in each.systems if s.pretrained]),
    conda:
        ENVIRONMENT
    threads: PLAN.threads(Sizes.pretrained)
    resources:
        **needs(Sizes.pretrained, gpu=True),
    params:
        **settings("extraction.max_length", "extraction.strip_punctuation", "extraction.hardened"),
        model=model_files,
        name=lambda w: system_of(w).model,
        precision=lambda w: pretrained_of(w).precision,
        limit=lambda w: pretrained_of(w).sentences,
        untrained=lambda w: config_of(w).seed if system_of(w).role == "untrained" else None,
        states=stored_states,
        twin=twin_options,
        transformers=lambda w: transformers_version(),
        users_files=lambda w: pretrained_of(w).own_files(),
        device=DEVICE,
    script:
        "../scripts/dump_pretrained.py"


rule extract:
    """Write each sentence's tree, by the paper's method with all heads."""
    input:
        dump=shared("attention/{language}/{system}.h5"),
    output:
        brackets=own("trees/{language}/{system}.mrg"),
        spans=own("trees/{language}/{system}.jsonl"),
    log:
        own("logs/extract.{language}.{system}.log"),
    localrule: PLAN.small_dumps
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.trees),
    params:
        **settings("extraction.layer_means"),
    script:
        "../scripts/extract.py"


def dumps_of(wildcards):
    """A model has one dump, and a pool has one for each of its models."""
    return system_of(wildcards).dumps


def protocols(wildcards):
    """Return the paper's protocol and `analysis.protocols`. Those of arcs go with the probes."""
    config, pooled = config_of(wildcards), system_of(wildcards).pooled
    if config.extraction.hardened:
        return [PAPER.name]
    of_phrases = [each for each in [PAPER, *config.analysis.protocols] if not each.arcs]
    # Pooled models have different subwords.
    return list(dict.fromkeys(each.name for each in of_phrases if not (pooled and each.subwords)))


def methods(wildcards):
    config = config_of(wildcards)
    others = [] if config.extraction.hardened else config.analysis.methods
    return list(dict.fromkeys(each.name for each in [BALUSTERS, *others]))


def controls(wildcards):
    """Return the `analysis.controls` for this system. Some are scored with the untrained model."""
    config, system = config_of(wildcards), system_of(wildcards)
    if config.extraction.hardened or not system.main_or_twin:
        return []
    asked = [name for name in CONTROLS if name in config.analysis.controls]
    return [name for name in asked if CONTROLS[name].of_untrained == (system.role == "untrained")]


rule score:
    """Score each method, baseline and control under each protocol, with all heads, for Table 2."""
    input:
        dumps=shared("attention/{language}/{dump}.h5", dump=dumps_of),
        references=shared("references/{language}.jsonl"),
        reference_set=shared("references/{language}.json"),
    output:
        own("scores/{language}/{system}.jsonl"),
    log:
        own("logs/score.{language}.{system}.log"),
    localrule: PLAN.small_dumps
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.scoring),
    params:
        **settings("extraction.max_length", "extraction.layer_means"),
        system=system_of,
        protocols=protocols,
        methods=methods,
        users_code=lambda w: plugin_fingerprints([*protocols(w), *methods(w)]),
        controls=controls,
    script:
        "../scripts/score.py"


rule select_heads:
    """Add or remove heads greedily, as the paper does for Tables 3 and 4."""
    input:
        dumps=shared("attention/{language}/{dump}.h5", dump=dumps_of),
        references=shared("references/{language}.jsonl"),
        reference_set=shared("references/{language}.json"),
    output:
        own("selection/{language}/{system}.{direction}.json"),
    log:
        own("logs/select_heads.{language}.{system}.{direction}.log"),
    wildcard_constraints:
        direction="add|remove",
    conda:
        ENVIRONMENT
    threads: PLAN.threads(Sizes.selection)
    resources:
        **needs(Sizes.selection),
    params:
        **settings("extraction.max_length", "extraction.layer_means"),
        **settings("selection.sentences", "selection.objective", "selection.max_heads"),
        system=system_of,
    script:
        "../scripts/select_heads.py"


rule score_heldout:
    """Select heads for each method under each protocol, and score them on the other sentences."""
    input:
        dumps=shared("attention/{language}/{dump}.h5", dump=dumps_of),
        references=shared("references/{language}.jsonl"),
        reference_set=shared("references/{language}.json"),
    output:
        own("heldout/{language}/{system}.jsonl"),
    log:
        own("logs/score_heldout.{language}.{system}.log"),
    conda:
        ENVIRONMENT
    threads: PLAN.threads(Sizes.analysis)
    resources:
        **needs(Sizes.analysis),
    params:
        **settings("extraction.max_length"),
        **settings("selection.sentences", "selection.objective", "selection.max_heads"),
        system=system_of,
        protocols=protocols,
        methods=methods,
        users_code=lambda w: plugin_fingerprints([*protocols(w), *methods(w)]),
        with_random=lambda w: "random" in controls(w),
    script:
        "../scripts/score_heldout.py"


def figures_code(wildcards):
    """Return the hashes of `figures.method` and `figures.protocol`, if they are the user's own."""
    figures = config_of(wildcards).figures
    return plugin_fingerprints([figures.method.name, figures.protocol.name])


rule describe_heads:
    """Measure each head's pattern, and score each head and each layer by itself."""
    input:
        dumps=shared("attention/{language}/{dump}.h5", dump=dumps_of),
        references=shared("references/{language}.jsonl"),
        reference_set=shared("references/{language}.json"),
    output:
        own("heads/{language}/{system}.json"),
    log:
        own("logs/describe_heads.{language}.{system}.log"),
    localrule: PLAN.small_dumps
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.scoring),
    params:
        **settings("extraction.max_length", "figures.method", "figures.protocol"),
        system=system_of,
        users_code=figures_code,
    script:
        "../scripts/describe_heads.py"
