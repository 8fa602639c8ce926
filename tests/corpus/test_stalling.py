"""Downloads from a server on loopback that stalls, hangs up or fails."""

import hashlib
import http.server
import logging
import random
import threading

import pytest

from balustrade import BalustradeError
from balustrade.corpus import download as downloading
from balustrade.corpus.download import cache_lock, download
from helpers.full_disk import room_for

BLOCK = 1 << 16
CONTENT = random.Random(0).randbytes(4 * BLOCK)
CHECKSUM = f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"


class Handler(http.server.BaseHTTPRequestHandler):
    """Gives each request the server's next mishap. `stall` and `hang up` come after one block."""

    def do_GET(self):
        server = self.server
        mishap = server.mishaps.pop(0) if server.mishaps else None
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.starts.append(start)
        if mishap == "silence":
            self.rfile.read()  # until the client gives up
            return
        if mishap == "busy" or start >= len(CONTENT):
            self.send_error(503 if mishap else 416)
            return
        start = start if server.resumes else 0
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(CONTENT) - start))
        self.end_headers()
        self.wfile.write(CONTENT[start : start + BLOCK] if mishap else CONTENT[start:])
        if mishap == "stall":
            self.rfile.read()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def flaky(monkeypatch, tmp_path):
    """The server. Its `get` downloads the file, and `starts` has where each try began."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloading, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(downloading, "TIMEOUT_SECONDS", 0.5)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.mishaps, server.starts, server.resumes = [], [], True
        url = f"http://127.0.0.1:{server.server_port}/big"
        server.get = lambda: download(url, CHECKSUM, tmp_path / "big").read_bytes()
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_resumes_after_each_mishap_and_shows_progress(flaky, caplog, monkeypatch):
    monkeypatch.setattr(downloading, "PROGRESS_SECONDS", 0)
    flaky.mishaps = ["silence", "stall", "busy", "hang up"]
    with caplog.at_level(logging.INFO):
        assert flaky.get() == CONTENT
    assert flaky.starts == [0, 0, BLOCK, BLOCK, 2 * BLOCK]
    assert "broke off at 0.1 MB; trying again" in caplog.text
    assert "big: 0.2 of 0.3 MB" in caplog.text


def test_a_server_that_cannot_resume_starts_again(flaky):
    flaky.mishaps, flaky.resumes = ["hang up"], False
    assert flaky.get() == CONTENT


def test_a_download_that_gets_no_further_ends_and_the_next_run_goes_on(flaky, tmp_path):
    flaky.mishaps, flaky.resumes = ["hang up"] * 5, False
    with pytest.raises(BalustradeError, match="could not be fetched"):
        flaky.get()
    assert not (tmp_path / "big").exists()
    flaky.starts, flaky.resumes = [], True
    assert flaky.get() == flaky.get() == CONTENT
    assert flaky.starts == [BLOCK]


def test_a_run_that_was_killed_after_the_last_byte_loses_nothing(flaky, write):
    write("big.partial", CONTENT)
    assert (flaky.get(), flaky.starts) == (CONTENT, [len(CONTENT)])


def test_a_damaged_start_is_thrown_away(flaky, write):
    write("big.partial", b"other bytes")
    with pytest.raises(BalustradeError, match="wrong checksum"):
        flaky.get()
    assert flaky.get() == CONTENT


def test_a_full_disk_is_not_blamed_on_the_network(flaky):
    with pytest.raises(BalustradeError, match="big: cannot be written"), room_for(BLOCK):
        flaky.get()


def test_a_cache_that_cannot_be_written_names_the_setting(write):
    home = write("home", "a file in the way, which stops root too")
    with pytest.raises(BalustradeError, match=r"`downloads\.cache`.*BALUSTRADE_CACHE"):
        cache_lock(home / ".cache", "nltk").__enter__()
