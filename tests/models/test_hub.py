"""A model's revisions, on a stand-in for the Hugging Face hub that is served on loopback."""

import hashlib
import http.server
import json
import os
import re
import subprocess
import sys
import threading

import numpy as np
import pytest
import transformers as hf

from balustrade import attend
from balustrade.attention.dump import Dump
from helpers import tiny_models

pytestmark = pytest.mark.long

COMMITS = {"main": "a" * 40, "step1000": "b" * 40}
SENTENCE = "the old farmer"

# The hub's client reads its address when it is imported, so this is a program of its own.
PROGRAM = f"""
import json
from balustrade import BalustradeError, attend
from balustrade.models.hub import fetch_model

def attempt(function, *arguments, **options):
    try:
        return function("lab/toy", *arguments, **options)
    except BalustradeError as error:
        return str(error)

print(json.dumps({{
    str(revision): [
        attempt(attend, f"{{revision}}.h5", sentences=[{SENTENCE!r}], revision=revision, threads=1),
        attempt(fetch_model, revision),
    ]
    for revision in (None, "step1000", "absent")
}}))
"""


class Hub(http.server.BaseHTTPRequestHandler):
    """Serves `lab/toy`. The server's `folder` has a folder for each commit."""

    def do_GET(self):
        path = self.path.partition("?")[0]
        asked = re.fullmatch(r"(?:/api/models)?/lab/toy(?:/(\w+)/(\w+)(?:/(.*))?)?", path)
        what, revision, name = asked.groups() if asked else (None, "absent", None)
        commit = COMMITS.get(revision or "main", revision)
        folder = self.server.folder / commit
        if not folder.is_dir():
            return self.send(404, b"", {"X-Error-Code": "RevisionNotFound"})
        if name and not (folder / name).is_file():
            return self.send(404, b"", {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
        files = {each.name: each.read_bytes() for each in folder.iterdir()}
        ids = {each: hashlib.sha1(content).hexdigest() for each, content in files.items()}
        if what == "resolve":
            return self.send(200, files[name], {"X-Repo-Commit": commit, "ETag": ids[name]})
        if what == "tree":
            about = [{"type": "file", "path": n, "size": len(files[n]), "oid": ids[n]} for n in ids]
        else:
            about = {"id": "lab/toy", "sha": commit, "siblings": [{"rfilename": n} for n in ids]}
        return self.send(200, json.dumps(about).encode(), {})

    def do_HEAD(self):
        self.do_GET()

    def send(self, status, body, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def test_a_revision_gives_its_own_weights_and_its_commit_is_recorded(tmp_path):
    main, early = (tiny_models.build("gpt2", tmp_path / commit) for commit in COMMITS.values())
    tiny_models.save_random(hf.AutoConfig.from_pretrained(early), early, seed=1)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.folder = tmp_path
        threading.Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        environment = {key: value for key, value in os.environ.items() if key[:3] != "HF_"}
        environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        environment |= {"HF_HOME": str(tmp_path / "cache"), "no_proxy": "127.0.0.1"}
        program = [sys.executable, "-c", PROGRAM]
        printed = subprocess.check_output(program, cwd=tmp_path, env=environment)
        hub.shutdown()
    results = json.loads(printed)

    weights = set()
    for revision, folder in ("None", main), ("step1000", early):
        count, fetched = results[revision]
        assert (count, fetched["folder"][-40:]) == (1, folder.name)
        expected = attend(folder, sentences=[SENTENCE], threads=1).attention(0)
        with Dump(tmp_path / f"{revision}.h5") as dump:
            np.testing.assert_allclose(dump.attention(0), expected, atol=1e-6)
            assert dump.identity.revision == folder.name
            weights.add(dump.identity.weights)
    assert len(weights) == 2
    assert all("revision absent" in refusal for refusal in results["absent"])
