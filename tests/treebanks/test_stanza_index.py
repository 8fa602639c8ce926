"""Finding Stanza's models in its index, and fetching them from a server on loopback."""

import hashlib
import json

import pytest

from balustrade import BalustradeError
from balustrade.treebanks.stanza_index import model_files, stanza_code

CONTENT = b"some weights"


def entry(**default):
    """A language whose every model is called `toy`, and needs the same embeddings."""
    about = {"md5": hashlib.md5(CONTENT).hexdigest()}
    needing = about | {"dependencies": [{"model": "pretrain", "package": "toy"}]}
    models = {kind: {"toy": needing} for kind in ("pos", "depparse", "constituency")}
    default |= {"tokenize": "toy", "pos": "toy", "depparse": "toy"}
    return {"packages": {"default": default}, "pretrain": {"toy": about}, **models}


INDEX = {
    "url": "the pattern of the models' addresses",
    "de": entry(constituency="toy"),
    "fr": entry(),
    "tr": entry(optional={"constituency": "toy"}),
    "zh-hans": entry(constituency="toy", lemma="identity"),
    "zh-hant": entry(),
    "zh": {"alias": "zh-hans"},
}


@pytest.mark.parametrize(
    ("language", "code"),
    [("de_AT", "de"), ("deu", "de"), ("zh", "zh-hans"), ("zh_Hant", "zh-hant"), ("url", "url")],
)
def test_a_language_has_stanzas_name(language, code):
    assert stanza_code(INDEX, language) == code


@pytest.mark.parametrize("language", ["de", "tr", "zh"])
def test_each_language_with_a_constituency_model_gets_it(language):
    files = model_files(INDEX, language, "constituency")
    assert sorted(files) == ["constituency/toy.pt", "pos/toy.pt", "pretrain/toy.pt"]


@pytest.fixture
def fetch(server, write, tmp_path, monkeypatch):
    from stanza.resources import common

    from balustrade.treebanks.stanza_parser import fetch_models

    monkeypatch.setattr(common, "DEFAULT_RESOURCES_URL", server.url)
    monkeypatch.setattr(common, "DEFAULT_MODEL_URL", f"{server.url}/{{lang}}/{{filename}}")
    write(f"served/resources_{common.DEFAULT_RESOURCES_VERSION}.json", json.dumps(INDEX))
    for kind in "pos", "depparse", "constituency", "pretrain":
        write(f"served/de/{kind}/toy.pt", CONTENT)
    return lambda language, parser: fetch_models(language, parser, tmp_path / "cache")


@pytest.mark.long
def test_each_file_is_fetched_and_kept_once(fetch, server, tmp_path):
    first = fetch("de", "constituency")
    assert fetch("de_AT", "dependency")["folder"] == first["folder"]
    assert fetch("de", "constituency") == first
    assert len(server.requested) == len(set(server.requested)) == 5
    assert len([*(tmp_path / "cache").rglob("*.pt")]) == 4


@pytest.mark.long
def test_only_a_failed_download_is_blamed_on_the_network(fetch):
    for language in "fr", "xx":
        with pytest.raises(BalustradeError, match=r"has one for: de, tr, zh-hans$") as refusal:
            fetch(language, "constituency")
        assert "network" not in str(refusal.value)
    with pytest.raises(BalustradeError, match=r"HTTP 404.*Check the network"):
        fetch("fr", "dependency")
