"""The whole study of some pretrained models: it writes a config, and runs the workflow."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml
from markdown_it import MarkdownIt

from balustrade.config.loading import load_configs
from balustrade.errors import BalustradeError
from balustrade.files import StrPath, atomic, read_json, write_json, write_lines
from balustrade.jobs.logs import ERROR, failures
from balustrade.launch.locks import locked
from balustrade.launch.packaged import snakefile
from balustrade.limits import REPORT_SENTENCES
from balustrade.planning.checksums import files_in
from balustrade.reporting.names import UNDETERMINED
from balustrade.reporting.page import EVIDENCE
from balustrade.results.verdicts import VerdictSummary
from balustrade.threads import thread_count

NAME, WORK, PUBLISHED = "report", "work", "published.json"
# So many lines of Snakemake's own log stand in for the cause, if no job has logged one.
LAST_LINES = 20

_STEP_DONE = re.compile(r"(\d+) of (\d+) steps")
_JOB_STARTS = re.compile(r"\s*log: \S*/logs/(.*)\.log")
_JOB_SAYS = re.compile(r"\[[a-z_]+(\.[^\]]*)?\] ")


@dataclass(frozen=True, repr=False)
class Report:
    page: Path
    answer: str
    """A paragraph for each model."""
    models: dict[str, VerdictSummary]
    """Each model's verdict, as `--json` prints it."""

    def __repr__(self) -> str:
        return f"{self.answer}\n\n{self.page} has the evidence, the figures and the explorers."


def report(
    model: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    reference: StrPath | None = None,
    sentences: int = REPORT_SENTENCES,
    language: str | None = None,
    revision: str | None = None,
    precision: str = "float32",
    cuts: bool = False,
    encoding: str = "utf-8",
    device: str = "auto",
    threads: int | None = None,
) -> Report:
    """Study one model or several, and write the report to the folder `output`.

    The reference is by default the demo's treebank of the `language`, or of English. `cuts` also
    tests whether each model uses the syntax. What is in the folder's `work/` is not done again.
    """
    models = [model] if isinstance(model, str) or not isinstance(model, Sequence) else model
    language = language or ("en" if reference is None else UNDETERMINED)
    entries = [
        {"model": _anywhere(each), "name": name, "revision": revision, "precision": precision}
        for each, name in zip(models, _names(models), strict=True)
    ]
    config: dict[str, object] = {
        "name": NAME,
        "languages": [language],
        "translators": False,
        "pretrained": entries,
        "device": device,
        "extraction": {"sentences": sentences, "sink": True},
        "analysis": {"methods": [], "protocols": [], "controls": ["random", "mirrored", "uniform"]},
        "selection": {"max_heads": 16},
        "fitting": {"curve": [17]},
        "masking": {"cuts": _names(models) if cuts else []},
    }
    if reference is not None:
        path = Path(reference).expanduser().absolute()
        config["references"] = {
            language: {"path": str(path), "name": path.name, "encoding": encoding}
        }
    load_configs(config, Path(snakefile()).parent / "config/config.yaml")  # fails before any work
    folder = Path(output)
    work = _claim(folder)
    results = work / "results" / NAME
    with locked(work):
        write_lines(
            work / "config.yaml", [yaml.safe_dump(config, allow_unicode=True, sort_keys=False)]
        )
        published = _published(work)
        # Another model means choosing the sentences again. Only a second run can see that they
        # came out the same, and spare the other models their work.
        _run(work, thread_count(threads), f"results/{NAME}/references/{language}.jsonl")
        _run(work, thread_count(threads))
        _publish(results / "report", folder, published)
        verdicts = read_json(results / "verdicts.json")[language]
        return Report(folder / "index.html", _answer(results / "summary.md"), verdicts)


def _published(work: Path) -> list[str]:
    """Return the files that earlier reports put beside `work`. All others there are the user's."""
    if not (work / PUBLISHED).exists():  # an earlier release published all of its report
        write_json(work / PUBLISHED, _names_in(work / "results" / NAME / "report"))
    return list(read_json(work / PUBLISHED))


def _publish(source: Path, folder: Path, before: Sequence[str]) -> None:
    """Copy the report file by file, the page last, and remove the files that it has no more."""
    names = sorted(_names_in(source), key=lambda name: name == "index.html")
    write_json(folder / WORK / PUBLISHED, sorted({*before, *names}))
    for name in names:
        with atomic(folder / name) as temporary:
            shutil.copyfile(source / name, temporary)
    for name in {*before} - {*names}:
        (folder / name).unlink(missing_ok=True)
    write_json(folder / WORK / PUBLISHED, names)


def _names_in(folder: Path) -> list[str]:
    return [str(file.relative_to(folder)) for file in files_in(folder)]


def _anywhere(model: StrPath) -> str:
    """Return a folder's whole path, since the workflow runs in another. A hub's name stays."""
    path = Path(model).expanduser()
    return str(path.absolute()) if path.exists() else str(model)


def _names(models: Sequence[StrPath]) -> list[str]:
    """Return the last part of each name. One that is taken gets a number."""
    names: list[str] = []
    for number, model in enumerate(models, 1):
        name = re.sub(r"[^\w .+-]", "_", Path(_anywhere(model)).resolve().name)
        names.append(f"{name}-{number}" if name in names else name)
    return names


def _claim(folder: Path) -> Path:
    """Return the folder for the work. Refuse to write over what an earlier report did not make."""
    work = folder / WORK
    if not (work / "results" / NAME).is_dir():
        for name in "index.html", "files", "explorers", WORK:
            if (folder / name).exists():
                raise BalustradeError(
                    f"{folder / name}: is no part of a report; choose another folder"
                )
    (work / "results" / NAME).mkdir(parents=True, exist_ok=True)
    return work


def _run(work: Path, cores: int, *targets: str) -> None:
    """Run the workflow. Its log goes to a file, and its progress to standard error."""
    command = [sys.executable, "-m", "balustrade.launch.tethered", "--nocolor"]
    command += ["--snakefile", snakefile(), "--configfile", "config.yaml", "--cores", str(cores)]
    command += ["--", *targets]
    started, log, done = time.time(), work / "snakemake.log", ""
    with (
        log.open("w", encoding="utf-8", buffering=1) as file,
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
    """Return the summary's first part as plain text, with a paragraph for each model."""
    tokens = MarkdownIt().parse(summary.read_text(encoding="utf-8").partition(EVIDENCE)[0])
    paragraphs = (token.children for token in tokens if token.children)
    return "\n\n".join(
        "".join(" " if part.type == "softbreak" else part.content for part in parts)
        for parts in paragraphs
    )
