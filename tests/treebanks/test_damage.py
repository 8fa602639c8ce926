"""A damaged treebank gives a result or our own error, and inputs past the limits are refused."""

import io
import tarfile

import pytest

from balustrade import BalustradeError, evaluate, read_trees
from helpers.damage import REFUSED, outcomes
from helpers.paths import STORED
from helpers.tiger import PHRASES, WORDS, tiger

ROW = "{}\t{}\t_\tX\t_\t_\t{}\tdep\t_\t_\n"
TREES = {
    "brackets": b"( (SENT (NP-SBJ a_b -LRB-) (-NONE- *) (. .)))\n(())\n(S c\n d)",
    "conll": "".join(
        ROW.format(*row) for row in [("1-2", "du", "_"), (1, "de", 2), (2, "le", 0)]
    ).encode(),
    "words in brackets": b"1\t(S (NP (*)) (NN (a b)) (Z (.)))",
    "psd": b"<S>( (IP-MAT (C 0) (N a) (N b)) (ID 1))</S>",
    "discbracket": b"(S (VP (V 0=a) (N 2=c)) (N 1=b))",
    "export": b"#BOS 1\na N -- -- 500\nb N -- -- 500\n#500 S -- -- 0\n#EOS 1",
    "tiger": tiger(WORDS, PHRASES).encode(),
    "json": b'{"words": ["a", "b", "c"], "spans": [[0, 1, "NP"]], "punctuation": [2]}',
}


def packed(content):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:xz") as archive:
        member = tarfile.TarInfo("trees")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


@pytest.mark.long
@pytest.mark.parametrize(
    "content", [*TREES.values(), packed(TREES["brackets"])], ids=[*TREES, "tar"]
)
def test_a_damaged_treebank_is_refused_or_gives_trees_that_read_again(tmp_path, content):
    def read(path):
        trees = list(read_trees(path))
        (tmp_path / "again").write_text("\n".join(tree.to_json() for tree in trees))
        return "the same again" if list(read_trees(tmp_path / "again")) == trees else "changed"

    found = outcomes(content, read, tmp_path / "trees", keep_size=False, tries=200)
    assert set(found) == {REFUSED, "the same again"}


def deep(kind, depth):
    if kind == "brackets":
        return "(S a " * depth + "b" + ")" * depth
    if kind == "conll":
        return "".join(ROW.format(word + 1, "a", word) for word in range(depth))
    phrases = {f"n{i}/S": f"{i + 1} n{i + 1}" for i in range(depth - 1)} | {
        f"n{depth - 1}/S": f"{depth}"
    }
    return tiger("a/NN " * depth, phrases)


@pytest.mark.long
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
