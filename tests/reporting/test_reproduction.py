"""What the page says of the paper's findings, and its picture of balusters."""

from dataclasses import replace

import numpy as np
import pytest

from balustrade import import_arrays
from balustrade.induction.methods import BALUSTERS
from balustrade.induction.protocols import PAPER, WORDS
from balustrade.reporting import canvas
from balustrade.reporting.answers import answer_figures
from balustrade.reporting.reproduction import Translators
from balustrade.reporting.summary import Outcome, in_brief, summarise
from balustrade.reporting.system import example_figures
from balustrade.scoring.selection import SearchSettings
from balustrade.study.answers import findings
from balustrade.study.measuring import describe_heads
from balustrade.study.subjects import System
from balustrade.treebanks.reading import references_in_memory
from helpers.figures import assert_legible
from helpers.studies import study_of

TREE = "(S (NP a b) (VP c (NP d e)) f)"
# For each row of a head, where it attends.
NOUNS, VERB, WRONG, DIAGONAL = [2, 2, 1, 2, 2, 5], [1, 0, 1, 1, 1, 5], [1, 4, 4, 4, 3, 5], range(6)


def study(name, heads, count=45):
    role = "untrained" if name == "rand.init" else "main"
    system = System("en", name, role, name, "rand.init", (name,), False)
    source = import_arrays([np.eye(6)[np.array([heads])]] * count, ["a b c d e f"] * count)
    return study_of(system, source, references_in_memory([TREE] * count))


def outcome(*heads, count=45):
    studies = [study(*each, count) for each in zip(("en-de", "en-fr"), heads, strict=False)]
    everyone = [study("rand.init", [WRONG], count), *studies]
    scores = [row for s in everyone for row in s.scores([PAPER, WORDS], [BALUSTERS], [], False)]
    selections = [each.selection("add", SearchSettings(5), False) for each in studies]
    described = [describe_heads(each, BALUSTERS, PAPER) for each in studies]
    bleu = {"en-de": 7.0, "en-fr": 9.0}
    translators = Translators(1, 8, 100, 1, 500, bleu, selections, described)
    return Outcome(findings(scores, [], []), translators=translators)


TREES = "that trees from a translator's attention beat balanced trees and an untrained model"
SELECTING, BALUSTRADES = "that selecting heads improves the trees", "that balustrades are"


@pytest.mark.parametrize(
    ("heads", "held", "failed"),
    [
        ([[NOUNS, VERB]] * 2, [f"{TREES} (true of 2 of 2", BALUSTRADES], [SELECTING]),
        (
            [[NOUNS, VERB], [WRONG, DIAGONAL, DIAGONAL, DIAGONAL, DIAGONAL]],
            [],
            [f"{TREES} (true of 1 of 2", SELECTING, "(43% of the heads)"],
        ),
        ([[NOUNS, WRONG, WRONG]], [f"{SELECTING} (true of 1 of 1", "(100% of"], [TREES]),
    ],
)
def test_the_headline_says_what_reproduced_and_what_did_not(heads, held, failed):
    said = outcome(*heads).reproduction.headline()
    yes, _, no = said.partition(", but not " if held else "does not reproduce")
    assert [each for each in held if each not in yes] == []
    assert [each for each in failed if each not in no] == []


def test_too_few_sentences_test_nothing():
    assert "too few sentences" in outcome([NOUNS, VERB], count=20).reproduction.headline()


def test_translators_without_probes_get_a_small_table_and_no_verdict():
    found = outcome([NOUNS, VERB])
    (brief,), summary = in_brief(found), " ".join(summarise(found))
    # The paper's lead is 32.8 - 26.8.
    name, bleu, f1, _, baseline, lead, theirs, *_ = brief.splitlines()[-1].split()
    assert (name, bleu, f1, theirs) == ("en→de", "7.0", "100.0", "+6.0")
    assert float(lead) == pytest.approx(100 - float(baseline))
    assert "small models" in summary and "verdict" not in summary + brief
    assert [*answer_figures(found.found)] == []


def test_a_stronger_baseline_than_the_papers_is_named():
    paper = outcome([NOUNS, VERB]).reproduction
    assert "the paper lacks" not in " ".join(paper.limits())
    rivals = paper.answers[0].readings[0].leads.rivals
    behind = replace(rivals["baseline"].margin, value=-0.031)
    rivals["baseline"] = replace(rivals["baseline"], name="words+rbal", margin=behind)
    assert "(words+rbal), is above 1 of 1 translator, by 3.1 points" in " ".join(paper.limits())


@pytest.mark.parametrize("heads", [[DIAGONAL, NOUNS, VERB], [DIAGONAL, DIAGONAL]])
def test_balusters_are_promised_only_where_they_are_drawn(heads):
    own = study("en-de", heads, 3)
    row = describe_heads(own, BALUSTERS, PAPER)
    with canvas.style():
        figures = example_figures(own.source, own.scorer().gold(), row)
        drawn = {name: (assert_legible(name, figure), said) for name, figure, said in figures}
    assert ("are balusters" in drawn["example.patterns"][1]) == (NOUNS in heads)
    if NOUNS in heads:
        assert {"L1H1", "L1H2", "L1H3"} & drawn["example.balustrades"][0] == {"L1H2", "L1H3"}
    else:
        assert "example.balustrades" not in drawn
