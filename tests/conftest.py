import functools
import http.server
import os
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from hypothesis import settings

from helpers import warm
from helpers.examples import lacking
from helpers.paths import ROOT, TESTS
from helpers.projects import ONE_TREEBANK, Project

# Two workers share the cores, and torch's threads are very slow when they have to wait for one.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a file or a slow fixture go to the same worker.

    The slow groups start first, so that the quick ones can keep both workers busy to the end.
    """

    def group(item):
        shared = {"finished", "stanza_models"} & {*item.fixturenames}
        return min(shared, default=item.module.__name__)

    long = {group(item) for item in items if item.get_closest_marker("long")}
    longest = "finished", "workflow.test_slurm"
    items.sort(key=lambda item: (not group(item).endswith(longest), group(item) not in long))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file in the test's folder, and return its path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def server(tmp_path, monkeypatch):
    """An HTTP server on loopback, with its `url`, its `folder` and the paths `requested`."""
    folder = tmp_path / "served"
    folder.mkdir()
    requested = []
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *args):
            requested.append(self.path)

        def log_message(self, *args):
            pass

    handler = functools.partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        running.url = f"http://127.0.0.1:{running.server_port}"
        running.folder, running.requested = folder, requested
        threading.Thread(target=running.serve_forever, args=(0.02,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The whole workflow, with trees for German alone. Tests must leave it as it is."""
    project = Project(tmp_path_factory.mktemp("my projéct"), ONE_TREEBANK)
    project.output = project.finish()
    return project


@pytest.fixture
def copied(finished, tmp_path_factory):
    """A copy of that run, whose inputs are new, and without anything that Snakemake remembers."""
    project = Project(tmp_path_factory.mktemp("copied"), ONE_TREEBANK)
    shutil.copytree(finished.results, project.results)
    return project


@pytest.fixture
def checkout(tmp_path):
    """A copy of the code with fresh dates, and the settings that run it."""
    for name in ("src", "workflow", "config", "profiles", "envs"):
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, tmp_path / name, ignore=ignore, copy_function=shutil.copy)
    shutil.copy(ROOT / "Snakefile", tmp_path)
    return {"root": tmp_path, "environment": {"PYTHONPATH": str(tmp_path / "src")}}


@pytest.fixture(scope="session")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        lacking("needs chromium")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        lacking("needs playwright")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def page(browser):
    """A page that must log no error and ask the network for nothing."""
    problems = []
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        opened = context.new_page()
        opened.set_default_timeout(20_000)
        opened.on("console", lambda note: note.type == "error" and problems.append(note.text))
        opened.on("pageerror", problems.append)
        local = "file:", "data:", "blob:"
        context.on("request", lambda sent: sent.url.startswith(local) or problems.append(sent.url))
        yield opened
    assert problems == []


def outside_data(name):
    """A folder of real inputs that the project may not ship. See docs/architecture.md."""
    default = ROOT.parent / "shared"
    folder = Path(os.environ.get("BALUSTRADE_TEST_DATA", default), name)
    if not folder.is_dir():
        pytest.skip(f"needs {name}/ in the folder that BALUSTRADE_TEST_DATA names")
    return folder


@pytest.fixture(scope="session")
def golden():
    return outside_data("golden")


@pytest.fixture(scope="session")
def real_data():
    return outside_data("data")


@pytest.fixture(scope="session")
def stanza_models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stanza")
    program = [warm.python(), "-m", "helpers.tiny_stanza", folder]
    environment = os.environ | {"PYTHONPATH": str(TESTS)}
    done = subprocess.run(
        program, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr[-4000:]
    return folder / "models"
