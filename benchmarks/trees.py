"""Head search, extraction and scoring, against the script of the paper's authors."""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import balustrade
from benchmarks.setting import Setting, median_of, report, require_equal, timed

SAMPLED_SIZES = (1, 12, 30, 50, 72, 96)


@dataclass(frozen=True)
class Inputs:
    """The golden set, some times over, for both programs."""

    folder: Path
    sentences: int

    @classmethod
    def make(cls, setting: Setting, times: int) -> "Inputs":
        golden, folder = setting.input("golden"), setting.scratch
        with np.load(golden / "attentions.npz") as archive:
            # The script needs float64, and is fastest without compression.
            arrays = [archive[f"arr_{i}"].astype(np.float64) for i in range(len(archive))] * times
        np.savez(folder / "logits.npz", *arrays)
        for name in ("tokens.txt", "reference.mrg"):
            (folder / name).write_bytes((golden / name).read_bytes() * times)
        balustrade.import_attention(
            folder / "logits.npz", folder / "tokens.txt", folder / "dump.h5"
        )
        return cls(folder, len(arrays))

    def authors(self, setting: Setting, heads: list[str], *options: str) -> tuple[float, float]:
        """The script's seconds and its score."""
        places = ["{}-{}".format(*(int(n) - 1 for n in re.findall(r"\d+", h))) for h in heads]
        program = [setting.authors_python, str(setting.authors_script), *options, "-n", "-e"]
        for flag, name in (("-a", "logits.npz"), ("-t", "tokens.txt"), ("-C", "reference.mrg")):
            program += [flag, str(self.folder / name)]
        program += [
            "-p",
            "/dev/null",
            "-K",
            ",".join(places),
            "-s",
            *map(str, range(self.sentences)),
        ]
        seconds, output = timed(lambda: subprocess.check_output(program, stderr=subprocess.DEVNULL))
        return seconds, float(output.split()[-1])


def _missing(setting: Setting) -> str | None:
    if not (setting.authors_script and setting.authors_script.is_file()):
        return "missing: the authors' script (--authors-script PATH)"
    probe = [setting.authors_python, str(setting.authors_script), "--help"]
    if subprocess.run(probe, capture_output=True, check=False).returncode:
        return "missing: numpy, scipy, nltk or matplotlib for the script (--authors-python PATH)"
    return None


def search(setting: Setting) -> None:
    inputs = Inputs.make(setting, 1)
    files = inputs.folder / "dump.h5", inputs.folder / "reference.mrg"
    seconds, selection = median_of(5, lambda: balustrade.select(*files))
    expected = json.loads(setting.input("golden/expected.json").read_text())
    require_equal("the selected heads", selection.heads, expected["best_by_addition"]["heads"])
    order = [head for head, _ in selection.curve]
    sizes = np.arange(1, len(order) + 1)
    title, ours = f"Head addition: {len(order)} heads, {sizes.sum()} sets", f"ours {seconds:.3f} s"
    if missing := _missing(setting):
        return report(title, ours, missing)
    sample = []
    for size in SAMPLED_SIZES:
        taken, precision = inputs.authors(setting, order[:size])
        require_equal(f"the precisions of {size} heads", selection.curve[size - 1][1], precision)
        sample.append(taken)
    # The search tries 96 sets of one head, 95 of two, and so on.
    theirs = np.interp(sizes, SAMPLED_SIZES, sample) @ sizes[::-1]
    timings = ", ".join(f"{n}: {s:.1f} s" for n, s in zip(SAMPLED_SIZES, sample, strict=True))
    return report(
        title,
        ours,
        f"the script {theirs:,.0f} s, interpolated from one set of each of these sizes: {timings}",
        f"ratio {theirs / seconds:,.0f}; equal precision on each of those sets",
    )


def scoring(setting: Setting) -> None:
    inputs = Inputs.make(setting, 10)
    program = [sys.executable, "-m", "balustrade", "evaluate", str(inputs.folder / "dump.h5")]
    program += ["--reference", str(inputs.folder / "reference.mrg"), "--json", "--no-versus"]
    seconds, scores = median_of(7, lambda: json.loads(subprocess.check_output(program)))
    title, ours = f"Extracting and scoring {inputs.sentences} sentences", f"ours {seconds:.2f} s"
    if missing := _missing(setting):
        return report(title, ours, missing)
    heads = json.loads(setting.input("golden/expected.json").read_text())["all"]["heads"]
    (first, precision), (second, recall) = (
        inputs.authors(setting, heads, *o) for o in ([], ["-r"])
    )
    require_equal("the scores", (scores["precision"], scores["recall"]), (precision, recall))
    ratio = f"ratio {(first + second) / seconds:.0f}; equal precision and recall"
    return report(title, ours, f"the script {first:.0f} s + {second:.0f} s", ratio)
