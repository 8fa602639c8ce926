"""The whole study of some pretrained models: it writes a config, and runs the workflow."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import yaml
from markdown_it import MarkdownIt

from balustrade.config.loading import load_configs
from balustrade.jobs.logs import ERROR, failures
from balustrade.jobs.provenance import sum_up
from balustrade.launch.locks import locked
from balustrade.launch.models import anywhere, model_entries
from balustrade.launch.packaged import snakefile
from balustrade.launch.room import check_room
from balustrade.launch.series import check_series
from balustrade.planning.checksums import files_in
from balustrade.planning.runs import Run, plan_runs
from balustrade.reporting.names import FIRST_PAGE, SECOND_PAGE, UNDETERMINED
from balustrade.stages.fitting import fitted_files
from balustrade.stages.references import chosen
from balustrade.stages.report import provenance, targets
from balustrade.stages.series import step_rows
from balustrade.study.rows import ParserRow, ProbeRow, read_records
from balustrade.study.series import StepRow, all_series
from balustrade.study.verdicts import VerdictSummary
from balustrade.support.errors import REPORT_SENTENCES, BalustradeError
from balustrade.support.files import StrPath, atomic, read_json, write_json, write_lines
from balustrade.support.threads import thread_count

NAME, WORK, PUBLISHED, LOG = "report", "work", "published.json", "snakemake.log"
# So many lines of Snakemake's own log stand in for the cause, if no job has logged one.
LAST_LINES = 20
# Cutting takes many passes over each sentence.
CUT_SENTENCES = 200
# Snakemake sees that a file came out the same only up to this size. The sentences must fit.
COMPARED_BYTES = 20_000_000

# The report's own config; and the one that `balustrade run` takes, which has `THE_REST` too.
OWN_CONFIG, FULL_CONFIG = "report.yaml", "config.yaml"
THE_REST: dict[str, object] = {
    "analysis": {"methods": [], "protocols": [], "controls": ["random", "mirrored", "uniform"]},
    "selection": {"max_heads": 16},
    "figures": {"method": "cohesion", "protocol": "standard"},
}

_STEP_DONE = re.compile(r"(\d+) of (\d+) steps")
_JOB_STARTS = re.compile(r"\s*log: \S*/logs/(.*)\.log")
_JOB_SAYS = re.compile(r"\[[a-z_]+(\.[^\]]*)?\] ")


@dataclass(frozen=True, repr=False)
class Report:
    page: Path
    answer: str
    """A paragraph for each model."""
    models: dict[str, VerdictSummary]
    """Each model's verdict, or in a series each step's, as `--json` prints it."""

    def __repr__(self) -> str:
        return f"{self.answer}\n\n{self.page} has the evidence, the figures and the explorers."


def report(
    model: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    reference: StrPath | None = None,
    sentences: int = REPORT_SENTENCES,
    language: str | None = None,
    revision: str | Sequence[str] | None = None,
    series: bool = False,
    tokeniser: StrPath | None = None,
    precision: str = "float32",
    as_written: bool = False,
    cuts: bool = False,
    encoding: str = "utf-8",
    device: str = "auto",
    threads: int | None = None,
) -> Report:
    """Study one model or several, and write the report to the folder `output`.

    The reference is by default the demo's treebank of the `language`, or of English. With `series`,
    the models or revisions are steps of one training. `cuts` also tests whether each model uses
    the syntax. What is in the folder's `work/` is not done again.
    """
    language = language or ("en" if reference is None else UNDETERMINED)
    shared = {"precision": precision, "tokeniser": tokeniser and anywhere(tokeniser)}
    entries = [entry | shared for entry in model_entries(model, revision, series)]
    config: dict[str, object] = {
        "name": NAME,
        "languages": [language],
        "translators": False,
        "pretrained": entries,
        "device": device,
        "extraction": {
            "sentences": sentences,
            "sample": reference is not None,
            "as_written": as_written,
        },
        "analysis": {"methods": [], "protocols": [], "controls": ["random"]},
        "selection": {"pretrained": False},
        "figures": {"method": "balusters", "protocol": "paper"},
        "fitting": {"curve": [17]},
        "masking": {"cuts": [entry["name"] for entry in entries if cuts], "limit": CUT_SENTENCES},
    }
    if reference is not None:
        path = Path(reference).expanduser().absolute()
        config["references"] = {
            language: {"path": str(path), "name": path.name, "encoding": encoding}
        }
    configs = load_configs(config, Path(snakefile()).parent / "config/config.yaml")
    (run,), folder, cores = plan_runs(configs, gpu=False), Path(output), thread_count(threads)
    work = _work_in(folder)
    check_series(run.pretrained.values())
    check_room(run, work, cores)
    results, page = work / run.folder, f"{run.folder}/report/index.html"
    results.mkdir(parents=True, exist_ok=True)
    with locked(work):
        for name, written in (OWN_CONFIG, config), (FULL_CONFIG, config | THE_REST):
            write_lines(work / name, [yaml.safe_dump(written, allow_unicode=True, sort_keys=False)])
        published = _published(work)
        _refuse_to_replace(folder, [FIRST_PAGE, SECOND_PAGE], published)
        (work / LOG).unlink(missing_ok=True)
        # Another model means choosing the sentences again. Only a second run can see that they
        # came out the same, and spare the other models their work.
        if (work / (sentences_file := chosen(run, language)["references"])).exists():
            _run(work, cores, sentences_file)
        _run(work, cores, page)
        seeds = cast(dict[str, int], provenance(run).settings["seeds"])
        sum_up(run.config.model_dump(), seeds, [page], targets(run), work)
        _publish(results / "report", folder, published)
        verdicts = _steps(run, work) if series else read_json(results / "verdicts.json")[language]
        return Report(folder / "index.html", _answer(results / "summary.md"), verdicts)


def _steps(run: Run, work: Path) -> dict[str, VerdictSummary]:
    """Return the verdict of each step of the run's one series."""
    files = [fitted_files(run, system) for system in run.systems]
    fitted = read_records(ParserRow, *(work / each["fitted"] for each in files))
    probes = read_records(ProbeRow, *(work / each["probes"] for each in files))
    steps = read_records(StepRow, *(work / path for path in step_rows(run)))
    found = (step for series in all_series(fitted, probes, steps) for step in series.steps)
    return {step.name: step.answer.summary() for step in found}


def _published(work: Path) -> list[str]:
    """Return the files that earlier reports put beside `work`. All others there are the user's."""
    if not (work / PUBLISHED).exists():  # an earlier release published all of its report
        write_json(work / PUBLISHED, _names_in(work / "results" / NAME / "report"))
    return list(read_json(work / PUBLISHED))


def _publish(source: Path, folder: Path, before: Sequence[str]) -> None:
    """Copy the report file by file, the page last, and remove the files that it has no more."""
    names = sorted(_names_in(source), key=lambda name: name == "index.html")
    _refuse_to_replace(folder, names, before)
    write_json(folder / WORK / PUBLISHED, sorted({*before, *names}))
    for name in names:
        with atomic(folder / name) as temporary:
            shutil.copyfile(source / name, temporary)
    for name in {*before} - {*names}:
        (folder / name).unlink(missing_ok=True)
    write_json(folder / WORK / PUBLISHED, names)


def _names_in(folder: Path) -> list[str]:
    return [str(file.relative_to(folder)) for file in files_in(folder)]


def _work_in(folder: Path) -> Path:
    """Return the folder for the work. A first report needs all of its names to be free."""
    if not (folder / WORK / "results" / NAME).is_dir():
        _refuse_to_replace(folder, [FIRST_PAGE, SECOND_PAGE, "files", "explorers", WORK], [])
    return folder / WORK


def _refuse_to_replace(folder: Path, names: Sequence[str], published: Sequence[str]) -> None:
    for path in (folder / name for name in names if name not in published):
        if os.path.lexists(path):
            raise BalustradeError(
                f"{path}: is no part of a report; move it, or choose another folder"
            )


def _run(work: Path, cores: int, target: str) -> None:
    """Run the workflow. Its log goes to a file, and its progress to standard error."""
    command = [sys.executable, "-m", "balustrade.launch.tethered", "--nocolor"]
    command += ["--snakefile", snakefile(), "--configfile", OWN_CONFIG, "--cores", str(cores)]
    command += ["--max-checksum-file-size", str(COMPARED_BYTES), "--", target]
    started, log, done = time.time(), work / LOG, ""
    with (
        log.open("a", encoding="utf-8", buffering=1) as file,
        subprocess.Popen(
            command,
            cwd=work,
            start_new_session=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as running,
    ):
        for line in running.stdout or ():
            file.write(line)
            if step := _STEP_DONE.match(line):
                done = f"{step[1]}/{step[2]}"
            elif job := _JOB_STARTS.match(line):
                print(
                    f"{done:>7}  {job[1].replace('_', ' ').replace('.', ': ', 1)}", file=sys.stderr
                )
            elif _JOB_SAYS.match(line):
                print(line, end="", file=sys.stderr)
        running.wait()  # before its standard input is closed
    if running.returncode:
        causes = failures([str(work / "results" / NAME)], started).strip().removeprefix(ERROR)
        end = "\n".join(log.read_text(encoding="utf-8").strip().split("\n")[-LAST_LINES:])
        raise BalustradeError(causes or f"the run failed, and {log} ends with:\n{end}")


def _answer(summary: Path) -> str:
    """Return the summary as plain text, with a paragraph for each model."""
    tokens = MarkdownIt().parse(summary.read_text(encoding="utf-8"))
    paragraphs = (token.children for token in tokens if token.children)
    return "\n\n".join(
        "".join(" " if part.type == "softbreak" else part.content for part in parts)
        for parts in paragraphs
    )
