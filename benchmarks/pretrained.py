"""A real encoder on the Penn sample: attending, fitting, parsing and the whole report.

Times are of the processor, on one thread.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import transformers

import balustrade
from balustrade.corpus.datasets import fetch_dataset
from balustrade.pipeline.config import Config
from balustrade.support.devices import torch_threads
from balustrade.support.files import write_lines
from benchmarks import plain_loop
from benchmarks.setting import Setting, report

MODEL, SENTENCES = "FacebookAI/roberta-base", 600


def _inputs(setting: Setting, count: int) -> tuple[Path, Path]:
    """Write the first so many trees, and their text."""
    folder = setting.scratch
    fetch_dataset("penn-sample", folder / "penn", dict(Config().downloads))
    trees = list(islice(balustrade.read_trees(folder / "penn"), count))
    write_lines(folder / f"{count}.jsonl", (tree.to_json() for tree in trees))
    write_lines(folder / f"{count}.txt", (" ".join(tree.words) for tree in trees))
    return folder / f"{count}.jsonl", folder / f"{count}.txt"


def _seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _process(*arguments: object) -> tuple[float, float]:
    """Run Python. Return the seconds of it and its children, and the largest one's megabytes."""
    command = [sys.executable, *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    started = subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "1"}, **quiet)
    _, status, usage = os.wait4(started.pid, 0)
    if status:
        raise SystemExit(f"error: this failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def _command(*arguments: object) -> tuple[float, float]:
    return _process("-m", "balustrade", *arguments, "--threads", 1)


def attending(setting: Setting) -> None:
    """In one process, with the libraries loaded. Each side loads the model."""
    trees, text = _inputs(setting, SENTENCES)
    balustrade.attend(MODEL, sentences=["This loads the libraries ."])
    with torch_threads(1):
        loop = _seconds(lambda: plain_loop.attend(MODEL, str(text)))
    lines = [f"the plain loop: {loop:.1f} s"]
    for precision in "float32", "bfloat16":
        dump, options = setting.scratch / "dump.h5", {"precision": precision, "threads": 1}
        ours = _seconds(partial(balustrade.attend, MODEL, dump, reference=trees, **options))
        paper, probe = balustrade.evaluate(dump, trees).f1, balustrade.fit(dump, trees).heldout.f1
        lines.append(
            f"{precision}: {ours:.1f} s, {loop / ours:.2f} times as fast; "
            f"the paper's method has {paper:.2%}, and the probe {probe:.2%}"
        )
    report(f"Attending: {MODEL}, {SENTENCES} sentences", *lines)


def fitting(setting: Setting) -> None:
    """Whole commands."""
    (trees, text), (_, long_text) = _inputs(setting, 200), _inputs(setting, 2000)
    dump, parser = setting.scratch / "dump.h5", setting.scratch / "parser.json"
    dumping, _ = _command("attend", "--model", MODEL, "--reference", trees, "-o", dump)
    balustrade.fit(dump, trees, first=2)  # compiles the kernels
    fit, _ = _command("fit", dump, "--reference", trees, "-o", parser)
    _, short_memory = _command("parse", "--parser", parser, "--text", text)
    parse, memory = _command("parse", "--parser", parser, "--text", long_text)
    attend, _ = _command("attend", "--model", MODEL, "--text", long_text, "-o", dump)
    report(
        f"Fitting and parsing: {MODEL}",
        f"200 trees: fit {fit:.1f} s, attend {dumping:.1f} s ({fit / dumping:.2f} times)",
        f"2,000 sentences: parse {parse:.1f} s, attend {attend:.1f} s ({parse / attend:.2f} times)",
        f"parse's memory: {short_memory:.0f} MB for 200 sentences, {memory:.0f} MB for 2,000",
    )


def reporting(setting: Setting) -> None:
    """Whole commands."""
    _, text = _inputs(setting, SENTENCES)
    loop, _ = _process(plain_loop.__file__, MODEL, text)
    ours, memory = _command("report", "--model", MODEL, "-o", setting.scratch / "report")
    report(
        f"The report: {MODEL}, {SENTENCES} sentences",
        f"{ours:.0f} s and {memory:.0f} MB; the plain loop {loop:.1f} s ({ours / loop:.1f} times)",
    )


def growth(setting: Setting) -> None:
    """Cuts and a series, each at ten times the size. The models are small, with random weights."""
    folder, (trees, _) = setting.scratch, _inputs(setting, 300)
    fetch_dataset("penn-arcs", folder / "arcs", dict(Config().downloads))
    config = transformers.GPT2Config(n_embd=64, n_layer=2, n_head=4)
    steps = [folder / f"run/step-{number}" for number in range(20)]
    for step in steps:
        transformers.GPT2LMHeadModel(config).save_pretrained(step)
    tokeniser, lines = ["--tokeniser", "distilbert/distilgpt2"], []
    for count in 100, 1000:
        cutting = ["--model", steps[0], "--arcs", folder / "arcs", "--limit", count]
        seconds, memory = _command("ablate", *cutting, *tokeniser)
        lines.append(f"cuts in {count} sentences: {seconds:.0f} s, {memory:.0f} MB")
    for count in 2, 20:
        models = [part for step in steps[:count] for part in ("--model", step)]
        out = folder / f"report-{count}"
        series = ["--series", *models, "--reference", trees, "-o", out]
        seconds, memory = _command("report", *series, *tokeniser)
        disk = sum(file.stat().st_size for file in out.rglob("*")) / 1e6
        lines.append(f"{count} steps: {seconds:.0f} s, {memory:.0f} MB; {disk:.0f} MB of disk")
    report("Growth", *lines)
