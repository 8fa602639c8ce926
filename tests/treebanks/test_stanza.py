"""The real Stanza, with tiny models that have learnt the toy grammar."""

import socket

import pytest
import torch
from stanza.pipeline.pos_processor import POSProcessor

from balustrade import BalustradeError
from balustrade.treebanks.stanza_parser import parse_with_stanza
from helpers.projects import HARDENED, TABLES, Project

pytestmark = pytest.mark.long


@pytest.fixture
def parse(stanza_models, monkeypatch):
    def refuse(*arguments):
        pytest.fail("parsing went to the network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)

    def run(language, parser, *lines):
        sentences = [line.split() for line in lines]
        return parse_with_stanza(sentences, language, parser, stanza_models, torch.device("cpu"))

    return run


def test_a_constituency_parse(parse):
    (tree,) = parse("en", "constituency", "the old dog sees the wolf .")
    assert tree.spans == [(0, 2, "NP"), (0, 6, "S"), (3, 5, "VP"), (4, 5, "NP")]


def test_a_dependency_parse_is_projected(parse):
    (tree,) = parse("fr", "dependency", "le vieux chien voit le loup .")
    assert tree.spans == [(0, 2, "dep"), (0, 6, "root"), (4, 5, "dep")]


@pytest.mark.parametrize(("language", "parser"), [("de", "constituency"), ("fr", "dependency")])
def test_the_words_are_those_that_were_given(parse, language, parser):
    lines = ["du ( pain ) a_b -LRB- *T* 东京 . Noch einer .", "", "Hund"]
    assert [tree.words for tree in parse(language, parser, *lines)] == [*map(str.split, lines)]


@pytest.mark.parametrize(("language", "parser"), [("en", "constituency"), ("fr", "dependency")])
def test_a_sentence_that_stanza_fails_on_is_skipped(parse, monkeypatch, caplog, language, parser):
    lines = ["the dog sees the wolf .", "the trap", "", "the old baker hears the king ."]
    first, _, empty, last = parse(language, parser, *lines)
    tag = POSProcessor.process

    def tag_or_fail(processor, document):
        assert "trap" not in document.text
        return tag(processor, document)

    monkeypatch.setattr(POSProcessor, "process", tag_or_fail)
    assert parse(language, parser, *lines) == [first, empty, empty, last]
    assert "sentence 2 is skipped, since Stanza's" in caplog.text


def test_a_parser_that_the_language_lacks_is_refused(parse):
    with pytest.raises(BalustradeError, match=r"references\.fr\.parser"):
        parse("fr", "constituency", "le chien")


def test_own_files_in_other_languages_with_each_kind_of_parser(tmp_path, stanza_models):
    project = Project(tmp_path)
    files = [{"de": "text.de", "eo": "text.en", "no": "text.fr"}]
    references = {
        "de": {"source": "stanza", "models": str(stanza_models), "path": None},
        "eo": {"source": "command", "command": "sed 's/.*/(S &)/'", "name": "flat trees"},
    }
    changes = {"languages": ["de", "eo"], "corpus": {"files": files}, "references": references}
    project.finish(TABLES, changes=changes | HARDENED)
    table = project.table("trees").set_index("system")
    assert list(project.table("bleu")["system"]) == ["de-eo", "eo-de"]
    assert table.loc["de-eo", "reference"].startswith("Stanza")
    assert table.loc["eo-de", ["reference", "reference_kind", "sentences"]].tolist() == [
        "flat trees",
        "parsed",
        5,
    ]
