import json

import numpy as np
import pytest

import balustrade
from balustrade import BalustradeError
from balustrade.attention.dump_writer import AttentionInMemory
from balustrade.induction.protocols import STANDARD
from balustrade.probes.fitter import Fitter
from balustrade.probes.stored import write_parser
from helpers.commands import command, program
from helpers.examples import toy_sentences
from helpers.paths import STORED
from helpers.planted import ARC_HEAD, PHRASE_HEAD, planted
from helpers.tiny_models import build

PROTOCOLS = {"standard": PHRASE_HEAD, "dependency": ARC_HEAD}


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_probe_finds_planted_syntax_and_none_in_noise(protocol):
    attention, trees = planted(70)
    fitted = balustrade.fit(attention, trees, first=30, protocol=protocol)
    assert fitted.heldout.sentences == 40
    assert fitted.heldout.value() > 0.85
    assert fitted.heldout.versus["p_value"] < 0.01
    assert fitted.heads[0] == PROTOCOLS[protocol]
    noise = balustrade.fit(*planted(70, strength=0), first=30, protocol=protocol)
    assert noise.heldout.value() < 0.45


def test_later_sentences_take_no_part_in_the_fit():
    (attention, trees), (fewer, their_trees) = planted(20), planted(20)
    other = [*their_trees[:8], *(type(tree).of(tree.words, []) for tree in their_trees[8:])]
    weights = [
        balustrade.fit(*each, first=8, protocol="standard").parser.weights
        for each in [(attention, trees), (fewer, other)]
    ]
    assert np.array_equal(*weights)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_without_trees_a_mirrored_sentence_gets_the_mirrored_tree(protocol):
    attention, trees = planted(30)
    fitted = balustrade.fit(attention, protocol=protocol)
    assert (fitted.heldout, fitted.summary()["kind"]) == (None, "no trees")
    backwards = [(attention.sentence(i), attention.stored(i)[..., ::-1, ::-1]) for i in range(30)]
    both = attention, AttentionInMemory(backwards, attention.origin)
    for tree, mirrored in zip(
        *(balustrade.extract(each, parser=fitted) for each in both), strict=True
    ):
        size = len(tree.tokens)
        assert tree.spans == sorted((size - 1 - b, size - 1 - a) for a, b in mirrored.spans)
    assert balustrade.evaluate(attention, trees, parser=fitted).versus["difference"] > 0


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_saved_parser_leaves_out_its_own_trees(tmp_path, caplog, protocol):
    attention, trees = planted(45)
    fitted = balustrade.fit(
        attention, trees, tmp_path / "p.json", first=10, protocol=protocol, threads=2
    )
    again = balustrade.evaluate(attention, trees, parser=tmp_path / "p.json", threads=1)
    assert (again.value(), again.signature) == (fitted.heldout.value(), fitted.heldout.signature)
    assert "method:probe" in again.signature
    assert caplog.text == ""
    assert (again.sentences, again.skipped, again.left_out) == (35, 0, 10)
    for skip, sentences in (10, 35), (12, 33):
        assert (
            balustrade.evaluate(attention, trees, parser=fitted, skip=skip).sentences == sentences
        )
    with pytest.raises(BalustradeError, match="no sentence is left to score"):
        balustrade.evaluate(attention, trees, parser=balustrade.fit(attention, trees))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_stored_parser_of_version_1_gives_the_same_trees(protocol):
    attention, trees = planted(20, seed=5, strength=0.7)
    scores = balustrade.evaluate(attention, trees, parser=STORED / f"parser-1-{protocol}.json")
    assert scores.value() == pytest.approx(
        {"standard": 0.8215, "dependency": 0.6134}[protocol], abs=1e-4
    )


def test_a_stored_parser_of_version_2_keeps_its_heads_and_its_control():
    scores = balustrade.evaluate(*planted(20, seed=5), parser=STORED / "parser-2-distance.json")
    assert "heads:L1H1,L1H2,L1H3|control:distance" in scores.signature
    assert scores.f1 == pytest.approx(0.3886, abs=1e-4)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_parser_on_some_heads_is_that_of_a_model_with_only_those(tmp_path, protocol):
    attention, trees = planted(40)
    layer = int(PROTOCOLS[protocol][1])
    kept = [(attention.sentence(i), attention.stored(i)[layer - 1 : layer]) for i in range(40)]
    options = {"first": 20, "protocol": protocol}
    alone = balustrade.fit(AttentionInMemory(kept, {}), trees, **options)
    some = balustrade.fit(attention, trees, tmp_path / "p.json", heads=f"L{layer}", **options)
    assert some.heldout.value() == alone.heldout.value() > 0.85
    assert {head[:2] for head in some.heads} == {f"L{layer}"}
    again = balustrade.evaluate(attention, trees, parser=tmp_path / "p.json", skip=20)
    assert again.value() == some.heldout.value()
    assert balustrade.fit(attention, trees, heads=f"L{3 - layer}", **options).heldout.value() < 0.45


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_probe_finds_nothing_in_a_control_but_all_in_the_mirror_image(protocol):
    def score(control):
        fitted = balustrade.fit(*planted(70), first=30, protocol=protocol, control=control)
        return fitted.heldout.value()

    assert max(map(score, ["random", "uniform", "distance"])) < 0.5
    assert score("mirrored") == pytest.approx(score(None), abs=0.01)
    with pytest.raises(BalustradeError, match="unknown control 'far'"):
        score("far")


def test_a_parser_of_a_control_parses_no_text():
    with pytest.raises(BalustradeError, match="fitted on the control distance"):
        next(balustrade.parse(STORED / "parser-2-distance.json", sentences=["a b"]))


def test_a_probes_trees_come_with_a_warning_of_those_that_it_saw(caplog):
    attention, trees = planted(40)
    fitted = balustrade.fit(attention, trees, first=5)
    balustrade.compare(balustrade.extract(attention, parser=fitted), trees, trees)
    assert "this probe saw 5 trees" in caplog.text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:300], "is no whole parser"),
        (lambda text: "[]", "JSON of another kind"),
        (lambda text: text.replace('"version": 1', '"version": 99'), "Upgrade"),
        (lambda text: text.replace('"cohesion": [', '"cohesion": [0, '), "one weight for each"),
        (lambda text: text.replace('"cohesion": [', '"cohesion": [NaN, '), "finite"),
        (lambda text: text.replace('"standard"', '"os:system"'), "protocol"),
    ],
)
def test_a_damaged_parser_is_refused(write, change, message):
    path = write("p.json", change((STORED / "parser-1-standard.json").read_text()))
    with pytest.raises(BalustradeError, match=message):
        balustrade.evaluate(*planted(2), parser=path)


def test_options_that_contradict_a_fit_are_refused():
    attention, trees = planted(6)
    fitted = balustrade.fit(attention, trees)
    for options in {"heads": "L1"}, {"method": "chart"}, {"protocol": "words"}:
        with pytest.raises(BalustradeError, match="leave"):
            balustrade.evaluate(attention, trees, parser=fitted, **options)
    with pytest.raises(BalustradeError, match="choose from: standard, dependency"):
        balustrade.fit(attention, trees, protocol="paper")
    with pytest.raises(BalustradeError, match="imported attention"):
        next(balustrade.parse(fitted, sentences=["a b"]))


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    """A folder with two tiny models, and a treebank."""
    folder = tmp_path_factory.mktemp("toy")
    build("bert", folder / "bert"), build("gpt2", folder / "gpt2")
    (folder / "trees.mrg").write_text("\n".join(trees[0] for _, trees in toy_sentences(12, 0)))
    return folder


@pytest.mark.parametrize("models", [["bert"], ["bert", "gpt2"]])
def test_parse_gives_raw_text_the_trees_that_a_dump_would(toy, models):
    reference = toy / "trees.mrg"
    dumps = [balustrade.attend(toy / name, reference=reference) for name in models]
    balustrade.fit(dumps, reference, toy / "p.json")
    lines = [texts[0] for texts, _ in toy_sentences(12, 0)]
    *trees, empty = balustrade.parse(toy / "p.json", sentences=[*lines, ""])
    assert trees == list(balustrade.extract(dumps, parser=toy / "p.json"))
    assert empty.tokens == []


def test_parse_splits_off_punctuation_and_keeps_a_treebanks_words(toy):
    fitted = balustrade.fit(balustrade.attend(toy / "bert", reference=toy / "trees.mrg"))
    lines = ['"The dog," (it sees).', "U.S. do n't 3.5 's ."]
    found = [tree.tokens for tree in balustrade.parse(fitted, sentences=lines)]
    assert found == [["The", "dog", "it", "sees"], ["U.S.", "do", "n't", "3.5", "'s"]]


@pytest.mark.parametrize(
    ("treebank", "dumped", "asked", "word"),
    [
        ("trees.mrg", None, None, "don't"),
        ("trees.mrg", "en", None, "n't"),
        ("trees.mrg", "und", "eng", "n't"),
        ("en.mrg", "und", None, "n't"),
        ("en_x-ud-train.mrg", None, None, "n't"),
        ("UD_English-X", None, None, "n't"),
        ("my.mrg", None, None, "don't"),
        ("en.mrg", None, "fr", "don'"),
    ],
)
def test_parse_cuts_words_as_its_treebank_does(toy, write, treebank, dumped, asked, word):
    reference = write(treebank, (toy / "trees.mrg").read_text())
    dump = balustrade.attend(toy / "bert", reference=reference, language=dumped)
    fitted = balustrade.fit(dump, reference, first=2)
    lines = ["Dogs don't see.", "Dogs do n't see 's ."]
    raw, cut = balustrade.parse(fitted, sentences=lines, language=asked)
    assert word in raw.tokens
    assert cut.tokens == ["Dogs", "do", "n't", "see", "'s"]


def test_a_stored_parser_that_cannot_see_its_causal_model_is_refused(toy):
    dump = balustrade.attend(toy / "gpt2", reference=toy / "trees.mrg")
    write_parser(toy / "blind.json", Fitter(dump, STANDARD, 1).without_trees(2, 256))
    with pytest.raises(BalustradeError, match="cannot see a causal model"):
        next(balustrade.parse(toy / "blind.json", sentences=["the dog sees"]))


def test_a_parser_keeps_its_own_sink_and_the_signature_says_how_the_model_read(toy):
    reference, lines = toy / "trees.mrg", [texts[0] for texts, _ in toy_sentences(12, 0)]
    for options, fields in [
        ({}, "|sink:yes|spacing:between words|prefix:none|"),
        ({"sink": False, "prefix": "the"}, "|sink:no|spacing:between words|prefix:'the'|"),
    ]:
        dump = balustrade.attend(toy / "gpt2", reference=reference, **options)
        assert fields in balustrade.fit(dump, reference, toy / "p.json", first=6).heldout.signature
        parsed = balustrade.parse(toy / "p.json", sentences=lines)
        assert [*parsed] == [*balustrade.extract(dump, parser=toy / "p.json")]


def test_a_parser_refuses_another_models_attention(toy):
    def attend(model, **options):
        return balustrade.attend(toy / model, reference=toy / "trees.mrg", **options)

    fitted = balustrade.fit(attend("gpt2"), toy / "trees.mrg")
    for other, message in [
        (attend("bert"), "is of bert.*is for the model gpt2"),
        (attend("gpt2", untrained=1), "untrained"),
        (attend("gpt2", context_free=True), "context-free"),
        (attend("gpt2", sink=False), "with `sink`; dump this without `--no-sink`"),
    ]:
        with pytest.raises(BalustradeError, match=message):
            next(balustrade.extract(other, parser=fitted))
    with pytest.raises(BalustradeError, match="is for the model gpt2"):
        next(balustrade.parse(fitted, sentences=["the dog"], model=toy / "bert"))


def test_the_commands_fit_parse_and_evaluate(toy, tmp_path):
    balustrade.attend(toy / "bert", tmp_path / "d.h5", reference=toy / "trees.mrg")
    given = "d.h5", "--reference", toy / "trees.mrg", "--json"
    fitted = json.loads(command("fit", *given, "--first", 8, "-o", "p.json", cwd=tmp_path).stdout)
    scored = command("evaluate", *given, "--parser", "p.json", cwd=tmp_path)
    assert json.loads(scored.stdout)["f1"] == fitted["heldout"]["f1"]
    piped = program("fit", "d.h5", "--protocol", "dependency", "-o", "-", cwd=tmp_path)
    assert "heads with the largest weights" in piped.stderr
    (tmp_path / "arcs.json").write_text(piped.stdout)
    parsed = command("parse", "--parser", "arcs.json", cwd=tmp_path, input="the dog sees.\n")
    rows = [line.split("\t") for line in parsed.stdout.splitlines() if line[:1].isdigit()]
    assert [row[1] for row in rows] == ["the", "dog", "sees", "."]
    assert [row[6] for row in rows].count("0") == 1
