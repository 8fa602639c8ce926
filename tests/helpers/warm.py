"""A stand-in for `python` that has imported torch, Snakemake and the other large libraries.

Those imports are most of the time of a job on tiny data. So one server does them once, and forks a
process for each program, with the caller's arguments, folder, environment and streams. The server
never imports balustrade. In a forked process `sys.executable` is the stand-in, so the jobs of a
run start quickly too.

Use the real `sys.executable` to test signals, what gets imported, or what may depend on Python's
hash seed, which all forked processes share.
"""

import atexit
import gc
import importlib
import json
import multiprocessing.connection
import os
import runpy
import shutil
import signal
import socket
import socketserver
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

LIBRARIES = """
snakemake.cli h5py pandas scipy.optimize scipy.stats matplotlib.figure sacrebleu sacremoses
torch._dynamo transformers.modeling_utils transformers.models.auto.tokenization_auto
"""
# Python or a library reads these as it starts. A program with other values gets a new Python.
READ_AT_START = "PYTHON", "HOME", "XDG_", "HF_", "NUMBA_", "MPL", "CUDA_", "LANG", "LC_"
# The environment before any test has changed it.
ENVIRONMENT = os.environ | {"OMP_NUM_THREADS": "1"}

STAND_IN = """\
import json, os, socket, sys
with socket.socket(socket.AF_UNIX) as server:
    server.connect(os.path.join(os.path.dirname(__file__), "socket"))
    socket.send_fds(server, [b" "], [0, 1, 2])
    server.sendall(json.dumps([sys.argv[1:], os.getcwd(), dict(os.environ)]).encode() + b"\\n")
    sys.exit(int(server.recv(8)))
"""


@cache
def python():
    """Start the server, and return the path of the stand-in."""
    folder = Path(tempfile.mkdtemp(prefix="warm-"))
    atexit.register(shutil.rmtree, folder)
    (folder / "client.py").write_text(STAND_IN)
    (folder / "python").write_text(
        f'#!/bin/sh\nexec "{sys.executable}" -IS "{folder}/client.py" "$@"\n'
    )
    (folder / "python").chmod(0o755)
    line = [sys.executable, "-P", __file__, folder]
    server = subprocess.Popen(line, env=ENVIRONMENT, stdout=subprocess.PIPE)
    atexit.register(server.terminate)
    assert server.stdout.readline() == b"ready\n"
    return str(folder / "python")


def start_up_settings(environment):
    names = (name for name in environment if name.startswith(READ_AT_START))
    return {name: environment[name] for name in names if name != "PYTHONPATH"}


def run(stand_in, streams, arguments, folder, environment):
    """Do what `python ARGUMENTS` would do."""
    os.setsid()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    has_options = arguments[0].startswith("-") and arguments[0] != "-m"
    if has_options or start_up_settings(environment) != start_up_settings(ENVIRONMENT):
        os.execve(sys.executable, [sys.executable, *arguments], environment)
    os.environ.clear()
    os.environ.update(environment)
    sys.stdin, sys.executable = os.fdopen(0), stand_in
    sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    if arguments[0] == "-m":
        sys.argv, sys.path[:0] = arguments[1:], [folder]
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv, sys.path[:0] = arguments, [str(Path(arguments[0]).resolve().parent)]
        runpy.run_path(arguments[0], run_name="__main__")


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        """Run a program and send back its exit status. If the caller dies, kill the program."""
        _, streams, _, _ = socket.recv_fds(self.request, 1, 3)
        stand_in = str(Path(self.server.server_address).with_name("python"))
        request = stand_in, streams, *json.loads(self.rfile.readline())
        program = multiprocessing.get_context("fork").Process(target=run, args=request)
        program.start()
        if self.request in multiprocessing.connection.wait([self.request, program.sentinel]):
            os.killpg(program.pid, signal.SIGKILL)
        program.join()
        with suppress(BrokenPipeError):
            self.wfile.write(b"%d" % program.exitcode)


class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    timeout = 1


def serve(folder):
    """Serve for as long as the tests' process lives."""
    tests = os.getppid()
    for name in LIBRARIES.split():
        importlib.import_module(name)
    importlib.import_module("numba").njit(lambda: 0)()  # numba sets itself up at its first call
    gc.freeze()
    with Server(f"{folder}/socket", Handler) as server:
        print("ready", flush=True)
        while os.getppid() == tests:
            server.handle_request()


if __name__ == "__main__":
    serve(sys.argv[1])
