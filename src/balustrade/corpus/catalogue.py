"""What the presets download, with checksums."""

from dataclasses import dataclass

NLTK_PREFIX = "nltk:"


@dataclass(frozen=True)
class Dataset:
    """Some files of one corpus in the NLTK data collection."""

    title: str
    corpus: str
    zip_md5: str
    members: str
    """A glob, inside the corpus's folder."""
    content_sha256: str
    """Of the members' bytes, joined in the order of their names."""


_UNIVERSAL = "universal_treebanks_v20", "4acd3991768a727be019a8021fe376d2"

DATASETS = {
    "comtrans": Dataset(
        "COMTRANS sample of Europarl",
        "comtrans",
        "8e1e34e2f052d8188fd877b2c821b42d",
        "alignment-*en*.txt",
        "3263f87c72413c7d49c76c25cbac9bab65616448bb438a8e3fb244b022503b87",
    ),
    "penn-sample": Dataset(
        "Penn Treebank sample",
        "treebank",
        "78c24a97940c2504d0ad35dd3f8a560b",
        "combined/wsj_*.mrg",
        "f018900543fbff4571439fd5e5ebdae00ba53dfdd6543e48491230d76d0e06a1",
    ),
    "penn-arcs": Dataset(
        "Penn Treebank sample, as dependencies",
        "dependency_treebank",
        "631e959acaa42eea718daf04c5cdfa76",
        "wsj_*.dp",
        "02f1eaac78971b435566d6a0f04a0f6478a4eb8f73c18a8e7c44d925f6f1f81e",
    ),
    "universal-de": Dataset(
        "Universal Dependency Treebank 2.0, German test",
        *_UNIVERSAL,
        "std/de/de-universal-test.conll",
        "5d1c3eef610e2c4a07b8eb2b73cc7abb1bde73b33b5751499571e0dfd2636446",
    ),
    "universal-fr": Dataset(
        "Universal Dependency Treebank 2.0, French dev",
        *_UNIVERSAL,
        "std/fr/fr-universal-dev.conll",
        "040a8fb6653f02584d320c37b5c0f0108235d7dc3a47e48644eb39e4a53a3777",
    ),
}
# For a treebank of phrases, the one that has its sentences' arcs.
WITH_ARCS = {"penn-sample": "penn-arcs"}

# The whole collection as one conda package, for machines that cannot reach NLTK's server.
CONDA_PACKAGE = "linux-64/nltk_data-2022.05.27-ha770c72_0.tar.bz2"
CONDA_SHA256 = "d29646b53ef23631c7ce77058ef4523531b31b307e960c5225a4af2c0690ef3e"
CONDA_CORPORA = "lib/nltk_data/corpora/"
