"""Runs Snakemake in a process group that dies when its standard input closes.

That happens when the program that started it ends, even by `kill -9`.
"""

import os
import runpy
import signal
import threading

from balustrade.support.garbage_collector import rare_collections

# This variable tells the Snakefile that the program will sum the run up itself.
TETHERED = "BALUSTRADE_TETHERED"


def _die_with_the_parent() -> None:
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    os.environ[TETHERED] = "1"
    threading.Thread(target=_die_with_the_parent, daemon=True).start()
    with rare_collections():
        runpy.run_module("snakemake", run_name="__main__", alter_sys=True)
