# Fit probes to each system's attention, and use them across languages, steps and systems.

from dataclasses import replace

from balustrade.induction.protocols import PAPER, STANDARD
from balustrade.pipeline.variants import fitted_protocols


def has_selection(variant, system):
    """Tell whether a system's heads are selected, which also puts it in the paper's tables."""
    return variant.config.selection.pretrained or not system.pretrained


def fitting_settings(wildcards):
    config, system = config_of(wildcards), system_of(wildcards)
    return {
        "sentences": config.fitting.sentences,
        "curve": config.fitting.curve,
        "max_heads": config.selection.max_heads,
        "controls": [] if system.trained else controls(wildcards),
        "search": has_selection(variant_of(wildcards), system),
    }


rule fit_parsers:
    """Fit a system's probes, and its parsers that see no trees. Score them on held-out sentences."""
    input:
        dumps=shared("attention/{language}/{dump}.h5", dump=dumps_of),
        references=shared("references/{language}.jsonl"),
        reference_set=shared("references/{language}.json"),
    output:
        parsers=directory(own("parsers/{language}/{system}")),
        rows=own("fitted/{language}/{system}.jsonl"),
        probes=own("probes/{language}/{system}.jsonl"),
        arcs=own("arcs/{language}/{system}.jsonl"),
    log:
        own("logs/fit_parsers.{language}.{system}.log"),
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.fitting),
    params:
        **settings("extraction.max_length"),
        system=system_of,
        protocols=lambda w: fitted_protocols(config_of(w)),
        fitting=fitting_settings,
    script:
        "../scripts/fit_parsers.py"


def languages_with_probes(variant, name):
    """Return the languages in which a pretrained model has probes. A translator reads only one."""
    return [s.language for s in fitted_systems(variant) if s.pretrained and s.name == name]


def probe_languages(wildcards):
    return languages_with_probes(variant_of(wildcards), wildcards.system)


rule carry_probes:
    """Score the probes that a pretrained model got in each language on this language."""
    input:
        dumps=shared("attention/{language}/{dump}.h5", dump=dumps_of),
        references=shared("references/{language}.jsonl"),
        reference_set=shared("references/{language}.json"),
        parsers=shared("parsers/{other}/{system}", other=probe_languages),
        fitted=shared("fitted/{other}/{system}.jsonl", other=probe_languages),
    output:
        own("transfer/{language}/{system}.jsonl"),
    log:
        own("logs/carry_probes.{language}.{system}.log"),
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.scoring),
    params:
        **settings("extraction.max_length"),
        system=system_of,
        protocols=lambda w: fitted_protocols(config_of(w)),
        languages=probe_languages,
    script:
        "../scripts/carry_probes.py"


def step_of(wildcards):
    """Return the job's entry of `pretrained`, as it was at one of its `steps`."""
    return pretrained_of(wildcards).step(wildcards.step)


def step_system(wildcards):
    name = step_of(wildcards).name
    return replace(system_of(wildcards), name=name, role="snapshot", dumps=(name,))


rule measure_step:
    """Dump and probe one checkpoint of a pretrained model.

    One job does both, so that the dumps of a long series never pile up.
    """
    input:
        downloads=lambda w: pretrained_files(w, step_of(w)).downloads,
        references=shared("references/{language}.jsonl"),
        reference_set=shared("references/{language}.json"),
    output:
        own("steps/{language}/{system}/{step}.json"),
    log:
        own("logs/measure_step.{language}.{system}.{step}.log"),
    wildcard_constraints:
        step=r"[^/]+",
    conda:
        ENVIRONMENT
    threads: PLAN.threads(Sizes.step)
    resources:
        **needs(Sizes.step, gpu=True),
    params:
        **settings("extraction.max_length", "extraction.strip_punctuation", "extraction.hardened"),
        system=step_system,
        model=lambda w: pretrained_files(w, step_of(w)),
        precision=lambda w: step_of(w).precision,
        protocols=lambda w: fitted_protocols(config_of(w)),
        fitting=fitting_settings,
        transformers=lambda w: transformers_version(),
        users_files=lambda w: step_of(w).own_files(),
        device=DEVICE,
    script:
        "../scripts/measure_step.py"


def other_system(wildcards):
    return variant_of(wildcards).system(wildcards.language, wildcards.other)


def comparison_options(wildcards):
    """Return the options of `compare`: probes, or if none are fitted, the paper's method."""
    config = config_of(wildcards)
    if fitted := fitted_protocols(config):
        only = fitted[0] if len(fitted) == 1 else None
        return {"probe": True, "protocol": only, "first": config.fitting.sentences}
    pooled = system_of(wildcards).pooled or other_system(wildcards).pooled
    return {"probe": False, "protocol": (STANDARD if pooled else PAPER).name}


rule compare:
    """Test the difference between the two systems of a pair under `comparisons`."""
    input:
        a=shared("attention/{language}/{dump}.h5", dump=dumps_of),
        b=shared("attention/{language}/{dump}.h5", dump=lambda w: other_system(w).dumps),
        references=shared("references/{language}.jsonl"),
        reference_set=shared("references/{language}.json"),
    output:
        own("comparisons/{language}/{system}/{other}.jsonl"),
    log:
        own("logs/compare.{language}.{system}.minus.{other}.log"),
    wildcard_constraints:
        other=r"[^/]+",
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.fitting),
    params:
        **settings("extraction.max_length"),
        options=comparison_options,
    script:
        "../scripts/compare.py"
