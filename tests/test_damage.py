"""A damaged file gives a result or our own error, and inputs past the limits are refused."""

import io
import tarfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_tiger import PHRASES, WORDS, tiger

from balustrade import BalustradeError, evaluate, extract, import_attention, read_trees
from balustrade.corpus.subwords import Subwords
from balustrade.nmt.translator import Translator

STORED = Path(__file__).parent / "stored"
ROW = "{}\t{}\t_\tX\t_\t_\t{}\tdep\t_\t_\n"
TREES = {
    "brackets": b"( (SENT (NP-SBJ a_b -LRB-) (-NONE- *) (. .)))\n(())\n(S c\n d)",
    "conll": "".join(
        ROW.format(*row) for row in [("1-2", "du", "_"), (1, "de", 2), (2, "le", 0)]
    ).encode(),
    "tiger": tiger(WORDS, PHRASES).encode(),
    "json": b'{"words": ["a", "b", "c"], "spans": [[0, 1, "NP"]], "punctuation": [2]}',
}
# Where, how many bytes go, and what comes in their place.
EDITS = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 3),
        st.binary(max_size=2) | st.sampled_from([*b"( ) \t 1 - _".split(b" "), b"\n"]),
    ),
    min_size=1,
    max_size=4,
)


def damaged(content, edits, keep_size=False):
    for share, length, new in edits:
        at = int(share * len(content))
        content = content[:at] + new + content[at + (len(new) if keep_size else length) :]
    return content


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged")


def packed(content):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:xz") as archive:
        member = tarfile.TarInfo("trees")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


@pytest.mark.parametrize(
    "content", [*TREES.values(), packed(TREES["brackets"])], ids=[*TREES, "tar"]
)
@settings(max_examples=200)
@given(edits=EDITS)
def test_a_damaged_treebank_is_refused_or_gives_trees_that_read_again(folder, content, edits):
    (folder / "trees").write_bytes(damaged(content, edits))
    try:
        trees = list(read_trees(folder / "trees"))
    except BalustradeError as error:
        assert str(folder / "trees") in str(error)
    else:
        (folder / "again").write_text("\n".join(tree.to_json() for tree in trees))
        assert list(read_trees(folder / "again")) == trees


@pytest.mark.parametrize("name", ["dump-1.h5", "dump-1-hardened.h5"])
@given(edits=EDITS)
def test_a_damaged_dump_is_refused_or_gives_binary_trees(folder, name, edits):
    (folder / name).write_bytes(damaged((STORED / name).read_bytes(), edits, keep_size=True))
    with suppress(BalustradeError):
        assert all(len(tree.spans) == len(tree.tokens) - 1 for tree in extract(folder / name))


@given(EDITS)
def test_a_damaged_archive_is_refused_or_gives_its_sentence(folder, edits):
    np.savez(file := io.BytesIO(), np.eye(2)[None, None])
    (folder / "a.npz").write_bytes(damaged(file.getvalue(), edits, keep_size=True))
    (folder / "tokens").write_text("a b")
    with suppress(BalustradeError):
        assert import_attention(folder / "a.npz", folder / "tokens", folder / "dump.h5") == 1


@pytest.mark.parametrize("name", ["model.pt", "subwords.model"])
@given(edits=EDITS)
def test_a_damaged_translator_is_refused_or_whole(folder, name, edits):
    for path in (STORED / "translator-1").iterdir():
        content = path.read_bytes()
        (folder / path.name).write_bytes(
            damaged(content, edits, True) if path.name == name else content
        )
    with suppress(BalustradeError):
        assert len(Translator.load(folder).subwords) == len(
            Subwords.load(STORED / "translator-1/subwords.model")
        )


def deep(kind, depth):
    if kind == "brackets":
        return "(S a " * depth + "b" + ")" * depth
    if kind == "conll":
        return "".join(ROW.format(word + 1, "a", word) for word in range(depth))
    phrases = {f"n{i}/S": f"{i + 1} n{i + 1}" for i in range(depth - 1)} | {
        f"n{depth - 1}/S": f"{depth}"
    }
    return tiger("a/NN " * depth, phrases)


@pytest.mark.parametrize("kind", ["brackets", "conll", "tiger"])
def test_a_deep_tree_overflows_no_stack_and_a_deeper_one_is_refused(write, kind):
    (tree,) = read_trees(write("trees", deep(kind, 9999)))
    assert len(next(read_trees(write("again", tree.to_brackets()))).spans) == len(tree.words) - 1
    with pytest.raises(
        BalustradeError, match=r"line \d+: the tree is nested past the limit of 10,000"
    ):
        list(read_trees(write("trees", deep(kind, 10_001))))


@pytest.mark.parametrize(
    "text", ["(S " + "a " * 300_000, ROW.format(1, "a", 0) * 300_000], ids=[1, 2]
)
def test_an_endless_tree_is_refused(write, text):
    with pytest.raises(
        BalustradeError, match="line 1: the tree is past the limit of 200,000 nodes"
    ):
        list(read_trees(write("trees", text)))


def test_a_deep_reference_is_scored(write):
    trees = write("trees", "(S " * 5000 + "the König sees é" + ")" * 5000)
    assert evaluate(STORED / "dump-1.h5", trees, protocol="words").precision == 1
