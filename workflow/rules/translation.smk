# Train a translator for each ordered pair of languages, and score its translations.

from balustrade.nmt.settings import TRAINING_VERSION
from balustrade.pipeline.variants import UNTRAINED, snapshot_name


def translator_of(wildcards):
    """Return the job's translator, with its `source` and `target` languages and its `seed`."""
    name = wildcards.get("training") or wildcards.get("translator") or wildcards.system
    return variant_of(wildcards).translators[name]


def source_language(wildcards):
    return translator_of(wildcards).source


def target_language(wildcards):
    return translator_of(wildcards).target


def both_languages(wildcards):
    return [source_language(wildcards), target_language(wildcards)]


def id_files(part):
    """Return the two files of subword ids for one part: the source's, and the target's."""

    def sides(wildcards):
        source, target = both_languages(wildcards)
        folder = "target/" if target_size(wildcards) else ""
        return [f"{part}.{source}", f"{folder}{part}.{target}"]

    return shared("subwords/{side}.npy", side=sides)


def recipe(wildcards):
    """Return all the keys under `training`, with the pair's own values and this training's seed."""
    translator = translator_of(wildcards)
    return config_of(wildcards).training.recipe(translator.pair, translator.seed)


# It has an output for each snapshot, so a variant with other snapshots gets its own rule.
for suffix, snapshots, variants in PLAN.grouped(lambda each: each.snapshots):

    rule:
        """Train a translator, unless earlier/ has one from the same data and settings.

        The training version stands in for the code, so that most edits train nothing again.
        """
        name:
            f"train{suffix}"
        input:
            data=id_files("train"),
            development=id_files("dev"),
            subwords=shared("subwords/subwords.model"),
            target_subwords=shared(
                "subwords/target/{language}.model", language=target_language, when=target_size
            ),
            truecasers=shared(
                "truecased/forms.{language}.txt",
                language=both_languages,
                when=setting("corpus.truecase"),
            ),
        output:
            model=directory(own("models/{training}")),
            snapshots=[directory(snapshot_name(own("models/{training}"), at)) for at in snapshots],
            curve=own("curves/{training}.tsv"),
        log:
            own("logs/train.{training}.log"),
        wildcard_constraints:
            variant=variants,
        priority: 1
        conda:
            ENVIRONMENT
        threads: PLAN.threads(Sizes.translating)
        resources:
            **needs(Sizes.training, recipe, gpu=True),
        params:
            languages=both_languages,
            shape=lambda w: config_of(w).model.architecture(),
            recipe=recipe,
            snapshots=setting("snapshots"),
            version=TRAINING_VERSION,
            stamp_code=False,
            device=DEVICE,
            checkpoint_minutes=Unstamped(setting("checkpoint_minutes")),
            # This is no output, since Snakemake deletes a failed job's outputs.
            checkpoints=Unstamped(lambda w: f"{variant_of(w).folder}/checkpoints/{w.training}"),
        script:
            "../scripts/train.py"


def truecased_languages(wildcards):
    config = config_of(wildcards)
    return config.languages if config.corpus.truecase else []


rule initialise:
    """Save a translator with its initial weights: the untrained rival of all the others."""
    input:
        subwords=shared("subwords/subwords.model"),
        truecasers=shared("truecased/forms.{language}.txt", language=truecased_languages),
    output:
        directory(own(f"models/{UNTRAINED}")),
    log:
        own("logs/initialise.log"),
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.initialising),
    params:
        shape=lambda w: config_of(w).model.architecture(),
        seed=setting("seed"),
        truecased=truecased_languages,
    script:
        "../scripts/initialise.py"


rule translate:
    """Translate the evaluation set."""
    input:
        model=shared("models/{translator}"),
        ids=shared("subwords/eval.{source}.npy", source=source_language),
    output:
        own("translations/{translator}.txt"),
    log:
        own("logs/translate.{translator}.log"),
    conda:
        ENVIRONMENT
    threads: PLAN.threads(Sizes.translating)
    resources:
        **needs(Sizes.translating, gpu=True),
    params:
        target=target_language,
        device=DEVICE,
    script:
        "../scripts/translate.py"


rule bleu:
    """Score the translations, and as a baseline the untranslated source, for Table 1."""
    input:
        translations=shared("translations/{translator}.txt"),
        sources=shared("corpus/eval.{source}.txt", source=source_language),
        references=shared("corpus/eval.{target}.txt", target=target_language),
    output:
        own("translations/{translator}.bleu.json"),
    log:
        own("logs/bleu.{translator}.log"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.light),
    params:
        languages=both_languages,
        tokenised=comes_tokenised,
    script:
        "../scripts/bleu.py"
