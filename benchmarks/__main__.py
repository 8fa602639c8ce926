import argparse
import os
import re
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.setting import ROOT, MissingError, Setting, on_cores, report

BENCHMARKS = {
    "search": "trees",
    "scoring": "trees",
    "training": "translators",
    "kernels": "translators",
    "learning": "translators",
    "attending": "pretrained",
    "fitting": "pretrained",
    "reporting": "pretrained",
    "growth": "pretrained",
    "calibration": "calibration",
    "explorer": "explorer",
    "corpus": "scale",
    "streaming": "scale",
    "large_search": "scale",
}


def main() -> None:
    cores = len(os.sched_getaffinity(0))
    data = os.environ.get("BALUSTRADE_TEST_DATA", ROOT.parent / "shared")
    parser = argparse.ArgumentParser(
        prog="make bench ARGS=", description="See docs/performance.md."
    )
    parser.add_argument("names", nargs="*", help=f"of {', '.join(BENCHMARKS)} (all by default)")
    parser.add_argument("--data", type=Path, default=data, help="has golden/ and data/")
    parser.add_argument("--cores", type=int, default=cores, choices=range(1, cores + 1))
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"], help="for `training`")
    parser.add_argument("--authors-script", type=Path, help="the path of attentions2tree.py")
    parser.add_argument("--authors-python", default=sys.executable, help="a Python that runs it")
    parser.add_argument("--joeynmt-python", default=sys.executable, help="one with JoeyNMT 2.3")
    options = vars(parser.parse_args())
    names = options.pop("names") or BENCHMARKS
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"unknown benchmark {min(unknown)!r}; choose from {', '.join(BENCHMARKS)}")
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{options['cores']} cores of {processor[1] if processor else os.uname().machine}")
    for name in names:
        with tempfile.TemporaryDirectory() as scratch, on_cores(options["cores"]):
            module = import_module(f"benchmarks.{BENCHMARKS[name]}")
            try:
                getattr(module, name)(Setting(scratch=Path(scratch), **options))
            except MissingError as missing:
                report(name, f"missing: {missing}")


if __name__ == "__main__":
    main()
