# Get each language's reference trees from one of three sources, and choose the sentences to score.
# Each source has its own folder, since Snakemake does not notice when a file gets another rule.
# Downloads are local rules, since a cluster's compute nodes are often offline.

from balustrade.pipeline.pretrained import PretrainedFiles
from balustrade.treebanks.reference import TRAIN, part_named


def reference_of(wildcards):
    """Return the source of the job's trees. Its `entry` has the keys under `references.LANG`."""
    return variant_of(wildcards).references[wildcards.language]


rule read_treebank:
    """Convert a treebank, the user's or a downloaded one, to the workflow's own format."""
    input:
        download=shared("downloads/{dataset}", dataset=lambda w: reference_of(w).dataset),
    output:
        trees=own("references/treebank/{language}.jsonl"),
        naming=own("references/treebank/{language}.json"),
    log:
        own("logs/read_treebank.{language}.log"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.light),
    params:
        encoding=lambda w: reference_of(w).encoding,
        naming=lambda w: reference_of(w).naming(),
        users_files=lambda w: reference_of(w).own_files(),
    script:
        "../scripts/read_treebank.py"


rule fetch_stanza:
    """Download Stanza's models for a language into the cache, and list them."""
    output:
        own("downloads/stanza.{language}.{parser}.json"),
    log:
        own("logs/fetch_stanza.{language}.{parser}.log"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.light),
    params:
        cache=Unstamped(setting("downloads.cache")),
    script:
        "../scripts/fetch_stanza.py"


rule parse_stanza:
    """Parse the evaluation set with Stanza, by its own models or by the user's."""
    input:
        words=shared("words/eval.{language}.txt"),
        download=shared(
            "downloads/stanza.{language}.{parser}.json",
            parser=lambda w: reference_of(w).stanza_parser,
            when=lambda w: not reference_of(w).models_folder,
        ),
    output:
        trees=own("references/stanza/{language}.jsonl"),
        naming=own("references/stanza/{language}.json"),
    log:
        own("logs/parse_stanza.{language}.log"),
    conda:
        ENVIRONMENT
    threads: PLAN.threads(Sizes.parsing)
    resources:
        **needs(Sizes.parsing, gpu=True),
    params:
        parser=lambda w: reference_of(w).stanza_parser,
        models=lambda w: reference_of(w).models_folder,
        naming=lambda w: reference_of(w).naming(),
        users_files=lambda w: reference_of(w).own_files(),
        device=DEVICE,
    script:
        "../scripts/parse_stanza.py"


rule parse_command:
    """Parse the evaluation set with the user's shell command."""
    input:
        words=shared("words/eval.{language}.txt"),
    output:
        trees=own("references/command/{language}.jsonl"),
        naming=own("references/command/{language}.json"),
    log:
        own("logs/parse_command.{language}.log"),
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.parsing),
    params:
        command=lambda w: reference_of(w).entry.command,
        naming=lambda w: reference_of(w).naming(),
    script:
        "../scripts/parse_command.py"


def all_treebanks(wildcards):
    """Return the treebanks of every variant, each with the keys under `downloads`."""
    sources = {each: variant for variant in PLAN.variants for each in variant.references.values()}
    return [
        (each.dataset, each.own_files(), each.encoding, variant.values["downloads"])
        for each, variant in sources.items()
        if each.entry.source == "treebank"
    ]


rule treebank_sentences:
    """List the sentences of all the treebanks, which `split` keeps out of training.

    It declares no input, so that new reference trees train nothing again. `choose_references` then
    skips any sentence that was trained on. `ancient` would not do: while the job behind an ancient
    input is due, Snakemake overlooks every change in the jobs after it.
    """
    output:
        temp(own("references/sentences.txt")),
    log:
        own("logs/treebank_sentences.log"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.light),
    params:
        treebanks=Unstamped(all_treebanks),
    script:
        "../scripts/treebank_sentences.py"


def to_fetch(wildcards):
    """Return the name and the revision of a model, of one of its steps, or of its tokeniser."""
    models = variant_of(wildcards).pretrained
    steps = {step.name: step for each in models.values() for step in each.at_each_step()}
    model = (models | steps)[wildcards.name]
    if wildcards.part == "tokeniser":
        return model.tokeniser, None
    return model.model, model.revision


rule fetch_pretrained:
    """Download a model or a tokeniser into the hub's cache, and list its files."""
    output:
        own("downloads/{part}.{name}.json"),
    log:
        own("logs/fetch_{part}.{name}.log"),
    wildcard_constraints:
        part="pretrained|tokeniser",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.light),
    params:
        model=to_fetch,
        stamp_code=False,
    script:
        "../scripts/fetch_pretrained.py"


def pretrained_files(wildcards, model):
    """Return where an entry of `pretrained` is, and how it reads the job's language."""
    variant, extraction = variant_of(wildcards), config_of(wildcards).extraction
    return PretrainedFiles(
        model=PLAN.locate(variant, model),
        tokeniser=PLAN.locate(variant, model, "tokeniser") if model.tokeniser else None,
        prefix=model.prefix,
        language=model.tags.get(wildcards.language, wildcards.language),
        sink=extraction.sink,
        as_written=extraction.as_written,
    )


def readers(wildcards):
    """Return the pretrained models that read the job's language."""
    models = variant_of(wildcards).pretrained.values()
    return [each.first for each in models if wildcards.language in each.languages]


def readers_files(wildcards):
    return [pretrained_files(wildcards, model) for model in readers(wildcards)]


def tree_source(wildcards):
    return reference_of(wildcards).entry.source


def searched_text(wildcards):
    """A parser reads the evaluation set. A treebank's sentences may be anywhere in the corpus."""
    return "all" if tree_source(wildcards) == "treebank" else "eval"


def from_train_part(wildcards):
    """Return how many sentences come from the treebank's `train` part, if it has one."""
    parts = [part_named(file) for file in reference_of(wildcards).own_files()]
    return config_of(wildcards).fitting.sentences if TRAIN in parts else None


rule choose_references:
    """Choose the sentences that every model of a language can read, and none was trained on."""
    input:
        trees=shared("references/{source}/{language}.jsonl", source=tree_source),
        naming=shared("references/{source}/{language}.json", source=tree_source),
        downloads=lambda w: [path for files in readers_files(w) for path in files.downloads],
        subwords=shared("subwords/subwords.model", when=setting("translators")),
        truecaser=shared(
            "truecased/forms.{language}.txt",
            when=lambda w: config_of(w).translators and config_of(w).corpus.truecase,
        ),
        training=shared("corpus/train.{language}.txt", when=setting("translators")),
        corpus=shared(
            "corpus/{part}.{language}.txt", part=searched_text, when=setting("translators")
        ),
    output:
        trees=own("references/{language}.jsonl"),
        reference_set=own("references/{language}.json"),
    log:
        own("logs/choose_references.{language}.log"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.text),
    params:
        **settings("extraction.sentences", "extraction.max_length", "extraction.strip_punctuation"),
        sample_seed=lambda w: config_of(w).seed if config_of(w).extraction.sample else None,
        from_train_part=from_train_part,
        models=readers_files,
        users_files=lambda w: [path for model in readers(w) for path in model.own_files()],
    script:
        "../scripts/choose_references.py"
