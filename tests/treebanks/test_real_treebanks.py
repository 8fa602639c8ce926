"""Counts of trees and words, against readers that are not ours."""

import gzip
import tarfile
from xml.etree import ElementTree

import conllu
import nltk
import pytest

from balustrade import BalustradeError, read_trees

pytestmark = pytest.mark.long


def lengths(path):
    return [len(tree.words) for tree in read_trees(path)]


def by_nltk(path):
    def words(node):
        if isinstance(node, str):
            return [] if node.startswith("*PRO*") else [node]  # one lacks its -NONE-
        dropped = node.label() in ("-NONE-", "CODE")
        return [] if dropped else [word for child in node for word in words(child)]

    return [
        found
        for tree in nltk.Tree.fromstring(f"(ALL {path.read_text()})")
        if (found := words(tree))
    ]


def test_masc(real_data):
    files = sorted(set((real_data / "masc").iterdir()) - {real_data / "masc/ch5.mrg"})
    assert len(files) == 21
    for path in files:
        assert lengths(path) == [len(words) for words in by_nltk(path)], path


def test_mascs_file_with_a_bracket_too_many(real_data):
    with pytest.raises(BalustradeError, match=r"ch5.mrg, line 297"):
        lengths(real_data / "masc")


def test_sequoia(real_data):
    path = real_data / "sequoia/sequoia.mrg"
    expected = [
        sum(len([p for p in w.split("_") if p]) or 1 for w in words) for words in by_nltk(path)
    ]
    assert lengths(path) == expected
    assert len(expected) == 3099


@pytest.mark.parametrize("language", ["en", "de", "fr"])
def test_pud(real_data, language):
    def surface(sentence):
        ranges = [
            word["id"]
            for word in sentence
            if isinstance(word["id"], tuple) and word["id"][1] == "-"
        ]
        return sum(isinstance(word["id"], int) for word in sentence) - sum(
            b - a for a, _, b in ranges
        )

    path = real_data / f"pud/{language}.conllu.gz"
    expected = [*map(surface, conllu.parse(gzip.decompress(path.read_bytes()).decode()))]
    assert lengths(path) == expected
    assert len(expected) == 1000


def test_pcc(real_data):
    with tarfile.open(real_data / "pcc/syntax.tar.xz") as archive:
        members = sorted((each for each in archive if each.isfile()), key=lambda each: each.name)
        graphs = [
            g
            for each in members
            for g in ElementTree.parse(archive.extractfile(each)).iter("graph")
        ]
    expected = [[word.get("word") for word in graph.iter("t")] for graph in graphs]
    assert [tree.words for tree in read_trees(real_data / "pcc")] == expected
    assert len(expected) == 2193
