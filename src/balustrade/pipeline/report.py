"""The command `report`: it writes a config for some pretrained models, and runs the workflow."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import yaml
from markdown_it import MarkdownIt

from balustrade.pipeline.checks import check_series
from balustrade.pipeline.jobs import ERROR, failures
from balustrade.pipeline.launch import locked, snakefile
from balustrade.pipeline.loading import load_configs
from balustrade.pipeline.provenance import write_summary
from balustrade.pipeline.resources import forecast
from balustrade.pipeline.stamps import files_in
from balustrade.pipeline.variants import BASE, Variant
from balustrade.reporting.names import FIRST_PAGE, SECOND_PAGE, UNDETERMINED
from balustrade.study.records import read_records
from balustrade.study.rows import ParserRow, ProbeRow
from balustrade.study.series import StepRow, all_series, in_training_order
from balustrade.study.verdicts import VerdictSummary
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath, atomic, read_json, write_json, write_lines
from balustrade.support.limits import REPORT_SENTENCES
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

# An entry under the config's `pretrained`.
Entry = dict[str, Any]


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
    """Study one model or a list of them, and write the report to the folder `output`.

    The default `reference` is the demo's treebank of the `language`, or of English. With `series`,
    the models or revisions are taken as checkpoints of one training run. With `cuts`, the report
    also tests whether each model uses the syntax. Work that an earlier report left in the same
    folder is reused.
    """
    language = language or ("en" if reference is None else UNDETERMINED)
    shared = {"precision": precision, "tokeniser": tokeniser and _absolute(tokeniser)}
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
    variant, folder, cores = Variant(BASE, configs[BASE]), Path(output), thread_count(threads)
    work = _work_in(folder)
    check_series(variant.pretrained.values())
    _check_disk_space(variant, work, cores)
    results, page = work / variant.folder, f"{variant.folder}/report/index.html"
    results.mkdir(parents=True, exist_ok=True)
    with locked(work):
        for name, written in (OWN_CONFIG, config), (FULL_CONFIG, config | THE_REST):
            write_lines(work / name, [yaml.safe_dump(written, allow_unicode=True, sort_keys=False)])
        published = _published(work)
        _refuse_to_replace(folder, [FIRST_PAGE, SECOND_PAGE], published)
        (work / LOG).unlink(missing_ok=True)
        # Another model means choosing the sentences again. Only a second run can see that they
        # came out the same, and spare the other models their work.
        if (work / (sentences_file := f"{variant.folder}/references/{language}.jsonl")).exists():
            _run(work, cores, sentences_file)
        _run(work, cores, page)
        write_summary(variant.values, variant.seeds(), [page], work)
        _publish(results / "report", folder, published)
        if series:
            verdicts = _step_verdicts(variant, results, language)
        else:
            verdicts = read_json(results / "verdicts.json")[language]
        return Report(folder / "index.html", _answer(results / "summary.md"), verdicts)


def _step_verdicts(variant: Variant, results: Path, language: str) -> dict[str, VerdictSummary]:
    """Return the verdict of each step of the config's one series."""
    (model,) = variant.pretrained.values()
    files = [f"{language}/{system.name}.jsonl" for system in variant.systems]
    fitted = read_records(ParserRow, *(results / "fitted" / file for file in files))
    probes = read_records(ProbeRow, *(results / "probes" / file for file in files))
    folder = results / "steps" / language / model.name
    steps = read_records(StepRow, *(folder / f"{step}.json" for step in model.steps))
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
    command = [sys.executable, "-m", "balustrade.pipeline.launch", "--nocolor"]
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


def model_entries(
    model: StrPath | Sequence[StrPath], revision: str | Sequence[str] | None, series: bool
) -> list[Entry]:
    """Return an entry for each model and revision; or for a series, one with them as its steps."""
    given = [model] if isinstance(model, str) or not isinstance(model, Sequence) else model
    if not given or not all(isinstance(each, str | os.PathLike) for each in given):
        raise BalustradeError(
            "give `report` names or folders: its jobs run in other processes, which cannot reach "
            "a loaded model. Save that and its tokeniser to one folder with `save_pretrained`."
        )
    models = [*map(_absolute, given)]
    revisions = [revision] if isinstance(revision, str) else revision or []
    if len(models) > 1 and len(revisions) > 1:
        raise BalustradeError("several revisions must be of one model")
    entries: list[Entry] = [
        {"model": each, "revision": at or None} for each, at in product(models, revisions or [""])
    ]
    if series:
        return [_series(entries)]
    titles = _titles(models)
    if len(revisions) > 1:
        titles = [f"{titles[0]}-{each}" for each in revisions]
    return [entry | {"name": name} for entry, name in zip(entries, _names(titles), strict=True)]


def _absolute(model: StrPath) -> str:
    """Return a folder's whole path, since the workflow runs in another. A hub's name stays."""
    path = Path(model).expanduser()
    if path.exists():
        return str(path.absolute())
    return model if isinstance(model, str) else Path(model).as_posix()


def _series(steps: list[Entry]) -> Entry:
    """Return a series' entry. Its name is what its steps share, so a new step renames nothing."""
    models = [step["model"] for step in steps]
    if len({(step["model"], step["revision"]) for step in steps}) < max(2, len(steps)):
        raise BalustradeError("a series needs two or more steps, each once: folders, or revisions")
    one_model = len(set(models)) == 1
    titles = [step["revision"] for step in steps] if one_model else _titles(models)
    if not one_model:  # a Trainer saves the end of its training in the folder of its checkpoints
        parents = {Path(model).parent for model in models}
        titles = ["final" if Path(m) in parents else t for m, t in zip(models, titles, strict=True)]
    named = dict(zip(_names(titles), steps, strict=True))
    ordered = {key: named[key] for key in in_training_order([*named])}
    first, *_, last = ordered.values()
    folder = first["model"] if one_model else Path(first["model"]).parent
    if len({*map(_last_part, models)}) < len({*models}):  # as in step-500/hf
        folder = os.path.commonpath([Path(model).resolve() for model in models])
    return last | {"name": _names([_last_part(folder) or "series"])[0], "steps": ordered}


def _titles(models: Sequence[str]) -> list[str]:
    """Return the shortest end of each path that no other has, such as `a/checkpoint-500`."""
    paths = [(path.resolve() if path.exists() else path).parts for path in map(Path, models)]

    def title(own: tuple[str, ...]) -> str:
        others = {*paths} - {own}
        ends = (own[-length:] for length in range(1, len(own) + 1))
        unique = (end for end in ends if all(other[-len(end) :] != end for other in others))
        return "/".join(next(unique, own))

    return [*map(title, paths)]


def _last_part(model: StrPath) -> str:
    return Path(model).resolve().name


def _names(titles: Sequence[str]) -> list[str]:
    """Return names that can be a file's. One that is taken gets a number."""
    names: list[str] = []
    for number, title in enumerate(titles, 1):
        name = re.sub(r"^\W|[^\w .+-]", "_", title)
        names.append(f"{name}-{number}" if name in names else name)
    return names


def _check_disk_space(variant: Variant, work: Path, cores: int) -> None:
    """Say what the report will need, and stop if a disk has too little space."""
    needs = forecast(variant, cores)
    # An earlier run's dumps stay, or make way for the new ones.
    attention = work / variant.folder / "attention"
    dumps = (attention / each.language / f"{each.name}.h5" for each in variant.systems)
    wanted = {work: max(0, needs.results - sum(f.stat().st_size for f in dumps if f.exists()))}
    if needs.downloads:
        from huggingface_hub.constants import HF_HUB_CACHE  # slow to import

        wanted[Path(HF_HUB_CACHE)] = needs.downloads
    disks = " and ".join(f"{_gigabytes(size)} in {folder}" for folder, size in wanted.items())
    print(
        f"This needs about {_gigabytes(needs.memory)} of memory for each job, with up to {cores} "
        f"at once (--threads). On the disk it needs {disks}.",
        file=sys.stderr,
    )
    for folder in wanted:
        disk = _existing(folder).stat().st_dev
        size = sum(size for each, size in wanted.items() if _existing(each).stat().st_dev == disk)
        if size > (free := shutil.disk_usage(_existing(folder)).free):
            raise BalustradeError(
                f"{folder}: its disk has {_gigabytes(free)} free, and this needs about "
                f"{_gigabytes(size)}. Make room, choose another disk, or score fewer --sentences."
            )


def _existing(folder: Path) -> Path:
    return next(filter(Path.exists, [folder, *folder.absolute().parents]))


def _gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
