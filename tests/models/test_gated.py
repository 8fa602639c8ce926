"""A gated model, on a stand-in for the Hugging Face hub that is served on loopback."""

import os
import subprocess
import sys

import pytest

from helpers.hub import mock_hub

# The hub's client reads its address when it is imported, so this is a program of its own.
PROGRAM = """
from balustrade import BalustradeError, attend
from balustrade.models.hub import fetch_model

for function in fetch_model, lambda model: attend(model, sentences=["a b"], threads=1):
    try:
        function("lab/toy")
    except BalustradeError as error:
        print(error)
"""


@pytest.mark.long
def test_the_message_says_that_it_is_gated_and_how_to_log_in(write, tmp_path):
    folder = write("toy/config.json", "{}").parent
    with mock_hub({"lab/toy": {"main": folder}}, gated=["lab/toy"]) as hub:
        environment = {key: value for key, value in os.environ.items() if key[:3] != "HF_"}
        environment |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path), "no_proxy": "127.0.0.1"}
        printed = subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment)
    fetching, loading = printed.decode().splitlines()
    assert fetching == loading
    assert fetching.startswith("lab/toy: is a gated model")
    assert "`hf auth login`" in fetching
