"""Measuring each step of a pretrained model's training. No job knows of the other steps."""

from dataclasses import replace

from balustrade.planning.runs import Job, Run
from balustrade.stages import fitting, references, trees


def measure_step(run: Run, language: str, system: str, step: str) -> Job:
    end, model = run.system(language, system), run.pretrained[system].step(step)
    subject = replace(end, name=model.name, role="snapshot", dumps=(model.name,))
    dump = trees.pretrained_dump(run, subject, model)
    fit = fitting.fit_parsers(run, language, system).settings
    return Job(
        {**dump.inputs, **references.chosen(run, language)},
        {**dump.settings, **fit, "system": subject},
        dump.users_files,
    )


def step_rows(run: Run) -> list[str]:
    """Return the file of each step, in the config's order."""
    paths = []
    for end in run.systems:
        if end.role == "main" and end.name in run.pretrained:
            for step in run.pretrained[end.name].steps:
                place = {"language": end.language, "system": end.name, "step": step}
                folder = run.folder_of(measure_step, **place)
                paths.append(f"{folder}/steps/{end.language}/{end.name}/{step}.json")
    return paths
