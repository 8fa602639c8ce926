"""Runs `balustrade` as a user would: in this process, which is quick, or as a program."""

import gc
import io
import logging
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest import mock

from balustrade.cli import main


def program(*arguments, **options):
    line = [sys.executable, "-m", "balustrade", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, check=False, **options)


def command(*arguments, cwd=".", input=""):
    line, out, err, status = ["balustrade", *map(str, arguments)], io.StringIO(), io.StringIO(), 0
    given = io.TextIOWrapper(io.BufferedReader(io.BytesIO(input.encode())))
    with (
        chdir(cwd),
        redirect_stdout(out),
        redirect_stderr(err),
        mock.patch.multiple(sys, argv=line, stdin=given),
        mock.patch.multiple(gc, freeze=mock.DEFAULT, set_threshold=mock.DEFAULT),
        mock.patch.object(logging.root, "handlers", []),
        mock.patch.dict("os.environ"),
    ):
        try:
            main()
        except SystemExit as end:
            status = end.code or 0
        if isinstance(status, str):
            print(status, file=err)
            status = 1
    return subprocess.CompletedProcess(line, status, out.getvalue(), err.getvalue())
