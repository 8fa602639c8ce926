"""As much of the Hugging Face hub as a download needs, on loopback."""

import hashlib
import http.server
import json
import re
import threading
from contextlib import contextmanager


def commit_of(name, revision):
    return hashlib.sha1(f"{name}@{revision}".encode()).hexdigest()


@contextmanager
def mock_hub(models, gated=()):
    """Serve {name: {revision: folder}}. Yields the server, with its `url` and paths `requested`.

    The models that are `gated` list their files, but give none.
    """
    commits = {}
    for name, revisions in models.items():
        for revision, folder in revisions.items():
            commit = commit_of(name, revision)
            commits[name, revision] = commits[name, commit] = commit, folder

    def answer(path):
        """The commit and the body for a path, or a KeyError."""
        if found := re.fullmatch(r"/api/models/(\w+/\w+)(?:/(revision|tree)/(\w+))?", path):
            name, kind, revision = found.groups()
            commit, folder = commits[name, revision or "main"]
            files = [
                {"type": "file", "path": each.name, "size": each.stat().st_size, "oid": _id(each)}
                for each in folder.iterdir()
            ]
            about = files if kind == "tree" else {"id": name, "sha": commit}
            return commit, json.dumps(about).encode()
        _, owner, model, _, revision, file = path.split("/", 5)
        commit, folder = commits[f"{owner}/{model}", revision]
        return commit, {each.name: each for each in folder.iterdir()}[file].read_bytes()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.server.requested.append(self.path)
            try:
                status, (commit, body) = 200, answer(self.path.partition("?")[0])
            except (KeyError, ValueError):
                status, commit, body = 404, "", b""
            is_gated = self.path.startswith(tuple(f"/{name}/resolve/" for name in gated))
            self.send_response(401 if is_gated else status)
            if is_gated:
                self.send_header("X-Error-Code", "GatedRepo")
            self.send_header("X-Repo-Commit", commit)
            self.send_header("ETag", hashlib.sha1(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *args):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requested = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def _id(file):
    return hashlib.sha1(file.read_bytes()).hexdigest()
