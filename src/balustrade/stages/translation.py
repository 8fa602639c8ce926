"""Training the translators, and scoring their translations."""

from balustrade.config.systems import UNTRAINED
from balustrade.nmt.settings import TRAINING_VERSION
from balustrade.planning.runs import Job, Run
from balustrade.stages import corpus


def train(run: Run, training: str) -> Job:
    config, plan = run.config, run.trainings[training]
    own_vocabulary = config.subwords.sizes()[1]

    def sides(part: str) -> list[str]:
        return [corpus.ids(run, part, plan.source), corpus.target_ids(run, part, plan.target)]

    inputs = {
        "data": sides("train"),
        "development": sides("dev"),
        "subwords": corpus.subwords(run),
        "target_subwords": corpus.target_subwords(run, plan.target) if own_vocabulary else [],
        "truecasers": corpus.truecasers(run, [plan.source, plan.target]),
    }
    settings = {
        "languages": [plan.source, plan.target],
        "shape": config.model.architecture(),
        "recipe": config.training.recipe(plan.pair, plan.seed),
        "snapshots": config.snapshots,
        "version": TRAINING_VERSION,
    }
    return Job(inputs, settings, code=None)


def curve(run: Run, training: str) -> str:
    return f"{run.folder_of(train, training=training)}/curves/{training}.tsv"


def initialise(run: Run) -> Job:
    config = run.config
    truecased = config.languages if config.corpus.truecase else []
    settings = {"shape": config.model.architecture(), "seed": config.seed, "truecased": truecased}
    truecasers = corpus.truecasers(run, truecased)
    return Job({"subwords": corpus.subwords(run), "truecasers": truecasers}, settings)


def model(run: Run, name: str) -> str:
    """Return the folder of a translator, trained or not."""
    if name == UNTRAINED:
        return f"{run.folder_of(initialise)}/models/{name}"
    return f"{run.folder_of(train, training=run.translators[name].training)}/models/{name}"


def translate(run: Run, translator: str) -> Job:
    plan = run.translators[translator]
    inputs = {"model": model(run, translator), "ids": corpus.ids(run, "eval", plan.source)}
    return Job(inputs, {"target": plan.target})


def bleu(run: Run, translator: str) -> Job:
    plan, folder = run.translators[translator], run.folder_of(translate, translator=translator)
    inputs = {
        "translations": f"{folder}/translations/{translator}.txt",
        "sources": corpus.text(run, "eval", plan.source),
        "references": corpus.text(run, "eval", plan.target),
    }
    languages = [plan.source, plan.target]
    return Job(inputs, {"languages": languages, "tokenised": corpus.comes_tokenised(run)})


def bleu_row(run: Run, translator: str) -> str:
    return f"{run.folder_of(bleu, translator=translator)}/translations/{translator}.bleu.json"
