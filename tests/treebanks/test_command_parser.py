import pytest

from balustrade import BalustradeError
from balustrade.treebanks.command_parser import parse_with_command
from balustrade.treebanks.reference import Reference

SENTENCES = [["a", "(", "König"], [], ["no", "parse"], ["well-known", "end"]]
FIRST_TWO = r"sed -E 's/^no.*/(())/; t; s/^([^ ]+ [^ ]+)(.*)/(ROOT (S (NP \1)\2))/; s/l-k/l - k/'"


def test_trees_come_back_on_the_words_that_were_sent():
    assert parse_with_command(SENTENCES, FIRST_TWO)[0] == [
        Reference(["a", "(", "König"], [(0, 1, "NP"), (0, 2, "S")]),
        Reference([], []),
        Reference([], []),
        Reference(["well-known", "end"], [(0, 1, "NP"), (0, 1, "S")]),
    ]


# Each word hangs from the one before it.
CHAINS = (
    'awk \'{ print "# text = " $0 } '
    '$1 != "no" { for (i = 1; i <= NF; i++) '
    r'printf "%d\t%s\t_\tX\t_\t_\t%d\tdep\t_\t_\n", i, $i, i - 1 } '
    '{ print "" }\''
)


def test_conllu_is_projected_and_a_comment_alone_is_a_failed_parse():
    trees, kind = parse_with_command(SENTENCES, CHAINS)
    assert trees == [
        Reference(["a", "(", "König"], [(0, 2, "dep"), (1, 2, "dep")]),
        Reference([], []),
        Reference([], []),
        Reference(["well-known", "end"], [(0, 1, "dep")]),
    ]
    assert (kind, parse_with_command(SENTENCES, FIRST_TWO)[1]) == ("projected", "parsed")


# As the Stanford parser does, it ends at a sentence without a parse, having printed those before.
CRASHING = """awk '/no parse/ { print "NoSuchParseException" > "/dev/stderr"; exit 1 }
    { print "(S " $0 ")" }'"""


@pytest.mark.parametrize("crashes", [(0,), (3, 4), (0, 5, 11)])
def test_a_sentence_that_crashes_the_parser_is_skipped(crashes, caplog):
    sentences = [["no", "parse"] if index in crashes else ["a", str(index)] for index in range(12)]
    trees, _ = parse_with_command(sentences, CRASHING)
    assert [tree.words for tree in trees] == [[] if "no" in each else each for each in sentences]
    assert caplog.text.count("\n  NoSuchParseException") == len(crashes)
    assert f"sentence {crashes[-1] + 1} is skipped" in caplog.text


def test_the_stanford_parsers_mark_and_a_lone_comment_are_failed_parses():
    for line in "SENTENCE_SKIPPED_OR_UNPARSABLE", "# text = a":
        assert parse_with_command([["a"]], f"echo '{line}'")[0] == [Reference([], [])]


@pytest.mark.parametrize(("ending", "most_runs"), [("exit 1", 20), ("kill -TERM $$", 1)])
def test_a_parser_that_never_works_is_not_run_for_each_sentence(tmp_path, ending, most_runs):
    runs = tmp_path / "runs"
    with pytest.raises(BalustradeError, match="ended with status"):
        parse_with_command([["a"]] * 1000, f"echo >> '{runs}'; {ending}")
    assert len(runs.read_text()) <= most_runs


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("echo out of memory >&2; exit 3", "status 3:\n  out of memory"),
        (f"{FIRST_TWO} | head -n 2", "2 lines for 3 sentences"),
        (f"{FIRST_TWO} | sed s/end/start/", "line 3: the tree's words are not"),
        (f"{FIRST_TWO} | sed '3s/)$//'", "line 3: .* lacks a"),
        (f"{FIRST_TWO} | sed '3s/$/(S x)/'", "line 3: has 2 trees"),
        (f"{CHAINS} | grep -v '^#'", "2 trees for 3 sentences"),
        (f"{CHAINS} | sed s/end/start/", "line 8: the tree's words are not"),
        (f"{CHAINS} | sed '10s/^2/7/'", "line 10: expected word 2"),
    ],
)
def test_a_parser_that_misbehaves_is_reported(command, message):
    with pytest.raises(BalustradeError, match=message):
        parse_with_command(SENTENCES, command)
