"""Measures a model and its twins in process, as the workflow's jobs do."""

from dataclasses import replace

from balustrade.induction.methods import BALUSTERS, CHART, COHESION
from balustrade.induction.protocols import DEPENDENCY, PAPER, STANDARD, WORDS
from balustrade.study.answers import answers
from balustrade.study.fitted import FittedRows, FittingSettings, fit_system
from balustrade.study.measuring import Study
from balustrade.study.subjects import ReferenceSet, Skipped, System
from balustrade.treebanks.reference import References

METHODS = BALUSTERS, CHART, COHESION
MAIN = System("en", "model", "main", "model", "twin", ("model",), True)
TWIN = replace(MAIN, name="twin", role="untrained")
CONTEXT_FREE = MAIN.twin("context-free")


def study_of(system, attention, trees):
    reference = ReferenceSet("toy", "annotated", len(trees), Skipped(0, 0, 0), False, None)
    return Study(system, attention, References(trees, "toy", "toy"), reference, 256, 1)


def measure_all(studies, folder, protocols=(STANDARD, DEPENDENCY), first=30, methods=METHODS):
    """The rows of all heads, and the fitted ones."""
    scores, fitted = [], FittedRows()
    for each in studies:
        random = ["random"] if each.system.role == "untrained" else []
        scores += each.scores([PAPER, WORDS, STANDARD], methods, random, False)
        settings = FittingSettings(first, [5], 2, ["distance"] if each.system.trained else random)
        rows = fit_system(each, protocols, settings, folder / each.system.name)
        for kind, found in vars(rows).items():
            vars(fitted)[kind] += found
    return scores, fitted


def verdict_on(model, untrained, context_free, trees, folder, first=30):
    """The verdict on phrases, from the attention of a model and of its twins."""
    systems = {MAIN: model, TWIN: untrained, CONTEXT_FREE: context_free}
    studies = [study_of(system, attention, trees) for system, attention in systems.items()]
    scores, fitted = measure_all(studies, folder, [STANDARD], first, [BALUSTERS])
    return answers(scores, fitted.parsers)[0].summary()
