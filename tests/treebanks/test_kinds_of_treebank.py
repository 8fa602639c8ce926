"""Treebanks as they are published: each kind gives the same tree, or is refused at its line."""

import shutil

import pytest

from balustrade import BalustradeError, read_trees
from balustrade.treebanks.reading import Treebank, references_in_memory, treebank_files
from balustrade.treebanks.reference import Reference

WORDS = ["My", "aunt", "grows", "beans", "!"]
TREE = "(S (NP (DT My) (NN aunt)) (VP (VB grows) (NN beans)) (. !))"
ROWS = [("My", "DET", 2), ("aunt", "NOUN", 3), ("grows", "VERB", 0), ("beans", "NOUN", 3)]
ROWS += [("!", "PUNCT", 3)]
CONLLU = "{n} {form} _ {tag} _ _ {head} dep _ _"
EXPORT = """#BOS 1 0 0 1 %% a remark
My {}PPOSAT -- NK 500
aunt {}NN -- NK 500 OA 501
grows {}VVFIN -- HD 501 %% another remark
beans {}NN -- OA 501
! {}$. -- -- 0
#500 {}NP -- SB 0
#501 {}VP -- OC 0
#EOS 1"""


@pytest.fixture
def read(write):
    return lambda text, name="trees": list(read_trees(write(name, text)))


def table(row, rows=ROWS):
    lines = (
        row.replace(" ", "\t").format(n=number, form=form, tag=tag, head=head)
        for number, (form, tag, head) in enumerate(rows, 1)
    )
    return "\n".join(lines) + "\n\n"


def spans(tree):
    return sorted({span[:2] for span in tree.spans})


@pytest.mark.parametrize(
    "text",
    [
        "(S\t(NP-SBJ (DT (My)) (NN (aunt)))\n"
        " (VP (VB (grows)) (NP (*)) (NN (beans)) (SBAR (0) (S (*T*-1)))) (Z (!)))",
        "(S (NP (My) (aunt)) (VP (grows) (beans)) (!))",
        "((My aunt) (grows beans) !)",
        "( ( ( My ) aunt ) ( grows beans ) ! )",
        f"12\t{TREE}",
        f"12. {TREE}",
        f"story_3:12\n{TREE}",
        f"<DOC>\n<DATE> 1999 (May) </DATE>\n<P><S ID=12>{TREE}</S>\n</P></DOC>",
        TREE.replace(" ", "\xa0"),
        TREE.replace(" (", "\xa0 \u3000("),
        "(S (NP My\xa0aunt) (VP grows\u202fbeans) !)",
        "(s (np My\xa0aunt) (vp grows\xa0beans)\xa0!)",
        TREE.replace("(NP", "(\nNP"),
        TREE.replace("(VB", "(NP) (ADVP-TMP ) (VB"),
        "(s (np My aunt) (vp grows beans) !)",
        "(zdanie (fno (adj My) (subst aunt)) (fwe (fin grows) (subst beans)) (interp !))",
        "(S (NP (D##a=b-c## My) (N##_## aunt)) (VP (V##_## grows) (N beans)) (PONCT##lem=!## !))",
        TREE.replace("(. ", "(MAD "),
        f"( {TREE.replace('(VB', '(C 0) (NP;*OB* *を*) (BE *) (NP *con*-N) (VB')} (ID 12_a;JP))",
        "(ROOT (VP (VB 2=grows) (NN 3=beans)) (NP (DT 0=My) (NN 1=aunt)) (. 4=!))\ta remark",
        "(ROOT (VP (VB 2) (NN 3)) (NP (DT 0) (NN 1)) (. 4))\tMy aunt grows beans !",
        EXPORT.replace("{}", ""),
        "#FORMAT 4\n#BOT ORIGIN\n1 a paper\n#EOT ORIGIN\n"
        + EXPORT.replace("{}", "lemma ").replace(" ", "\t\t"),
    ],
)
def test_each_kind_gives_the_same_tree(read, text):
    first, second = read(f"{text}\n{text}\n")
    assert first == second
    assert (first.words, spans(first), first.punctuation) == (WORDS, [(0, 1), (0, 4), (2, 3)], {4})


@pytest.mark.parametrize(
    "text",
    [
        "# global.columns = FORM HEAD ID UPOS DEPREL\n" + table("{form} {head} {n} {tag} dep"),
        table("{n} {form} _ _ {tag} {tag} _ _ {head} 0 dep x _ _ A0"),
        table("{n} {form} _ _ _ {tag} _ _ _ {head} _ dep _ _"),
        table("{n} {form} _ {tag} {tag} {form} _ _ {head} dep _"),
        table(CONLLU).replace("PUNCT", "interp"),
        table(CONLLU, [*ROWS, (" ", "SPACE", 2)]),
    ],
    ids=["plus", "2009", "2009, parsed", "2008", "unknown tag", "space"],
)
def test_each_kind_of_conll_gives_the_same_spans_and_arcs(read, text):
    (tree,) = read(text)
    assert (tree.words, tree.spans) == (WORDS, [(0, 1, "dep"), (0, 4, "dep")])
    assert (tree.arcs.words, tree.arcs.heads) == (WORDS, [2, 3, 0, 3, 3])
    assert tree.punctuation == {4}
    assert tree.arcs.punctuation == [False] * 4 + [True]


def test_what_hangs_on_a_space_hangs_on_its_head(read):
    (tree,) = read(table(CONLLU, [("(", "X", 2), ("\xa0", "SPACE", 3), ("b", "X", 0)]))
    assert (tree.words, tree.arcs.heads, tree.arcs.token_of) == (["(", "b"], [2, 0], [0, 1])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("(S (NNP (New York)) (CD (0)) (SYM (*)))", ["New York", "0", "*"]),
        ("( (IP-MAT (C 0) (NUM 0) (SYM *) (NP *)) (ID x))", ["0", "*"]),
        ("(S (NP 0) (NN *) (RB *very*) (ID card))", ["0", "*", "*very*", "card"]),
        ("(S (SYM \\) (NN a\\))", ["\\", "a\\"]),
        ("(S(NP we)(VP sat(PP on it)))", ["we", "sat", "on", "it"]),
        ("(S\xa0(CD 10\xa0000)\xa0(NNS ants))", ["10\xa0000", "ants"]),
        ("(S (SYM 1=1))", ["1=1"]),
        ("((NASA called) (she left))", ["NASA", "called", "she", "left"]),
        (
            "#BOS 1\n#\tXY\t--\t--\t0\n%%\tXY\t--\t--\t0\na b\tNE\t--\t--\t0\n#EOS 1",
            ["#", "%%", "a b"],
        ),
    ],
)
def test_a_word_that_looks_like_markup_stays_a_word(read, text, words):
    assert [tree.words for tree in read(text)] == [words]


@pytest.mark.parametrize(
    "text",
    [
        "(S (NN book(s)) (VB sell))",
        "(S (NP the (old dog) here) (VB sells))",
        "(S (NN (see below)) (VB sells))",
        "(S (NN (s)he) (VB sells))",
        "(S (NP the (UK) press) (VB sells))",
        "(S (NN f\\(x y\\)) (VB grows))",
        "(S (SYM \\() (NN aside) (SYM \\)))",
        "(S (-LRB- () (NN aside) (-RRB- )))",
        "(S (NP (PRP We)) (VP (VBD (left))))",
        "(S (NN smile) (SYM :\\)) (. .))",
        "(S (NN 0=a) (NN 0=b))",
        "((My aunt) (grows beans))",
        "<S ID=2>A sentence without a tree</S>",
        "12",
        "(aside)",
    ],
)
def test_what_may_lose_a_character_is_refused_at_its_line(read, text):
    with pytest.raises(BalustradeError, match="trees, line 3: "):
        read(f"{TREE}\n{TREE}\n{text}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(My (aunt (grows beans)))", "line 1: cannot tell whether 'My' is a label or a word"),
        ("((I ran) (, sadly))", "line 1: cannot tell"),
        ("(S (DT (a)) (NN (book(s))))", "line 1: cannot tell the words"),
        ("(()a b)", "line 1: .* is no phrase"),
        ("( (INFO (DOC a7)) (S0 (NP (det my) (noun aunt)) (VP (verb ran))))", "'a7' seems to be"),
        ("( (om (id 7)) (fras (nf (det min) (sub mor)) (vf (verb sov))))", "the field `id`"),
        ("((I ran) .)", "line 1: cannot tell"),
        (f"(S (DT (a)) (NN (b)))\n(S (DT (a)) (NN (b)))\n{TREE}", "line 3: cannot tell the words"),
        ("#BOS 1\na X -- -- 0\n", "line 1: this `#BOS` has no `#EOS`"),
        ("#BOS 1\na X -- -- 500\n#EOS 1", "line 3: the parent of word 1 is #500"),
        ("#BOS 1\na X --\n#EOS 1", "line 2: expected the columns"),
        ("#BOS 1\n#EOS 1\na X -- -- 0", "line 3: .* is in no sentence"),
        ("# global.columns = ID FORM\n1\ta", "line 1: the columns lack HEAD"),
    ],
)
def test_a_file_that_cannot_be_told_is_refused(read, text, message):
    with pytest.raises(BalustradeError, match=message):
        read(text)


def test_a_gap_gives_no_span_in_export_or_discbracket(read):
    export = "#BOS 1\na N -- -- 500\nb N -- -- 501\nc N -- -- 500\nd N -- -- 0\n"
    export += "#500 VP -- -- 501\n#501 S -- -- 0\n#EOS 1"
    expected = [Reference(["a", "b", "c", "d"], [(0, 2, "S"), (0, 3, "")])]
    assert read(export) == read("(ROOT (S (VP (N 0=a) (N 2=c)) (N 1=b)) (N 3=d))") == expected


def test_an_unknown_tag_is_punctuation_only_if_it_is_on_marks(read):
    (tree,) = read("(S (subst a) (subst -) (Z ,) (Z /) (unit %) (HYPH -) (PAD -LRB-))")
    assert tree.punctuation == {2, 3, 6}


def test_a_skipped_sentence_keeps_its_place(read):
    trees = read(f"# skipped\n\n{table(CONLLU)}# skipped\n\n# newdoc\n\n{table(CONLLU)}")
    assert [tree.words for tree in trees] == [[], WORDS, [], WORDS]
    assert read("# skipped\n\n") == [Reference([], [])]


def test_withheld_sentences_are_skipped_and_counted(read, caplog):
    withheld, rule = "(S (NN ____) (VB __) (. _))", "(X (NFP _____))"
    texts = [withheld, "(NP (NN ___))", TREE, rule]
    assert [tree.words for tree in read("\n".join(texts))] == [[], [], WORDS, ["_____"]]
    assert "skipped 2 sentences whose words are withheld" in caplog.text
    assert [tree.words for tree in references_in_memory(texts)] == [[], [], WORDS, ["_____"]]
    with pytest.raises(BalustradeError, match=r"every sentence.* withheld"):
        read(withheld)


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("( (IP-MAT (N dogs-dog) (VB ran-run)) (ID x))\n" * 5, "'dogs-dog' .* with its lemma"),
        ("(S (NP (noun Aunts (lemma aunt))) (verb grow))", "'aunt' .* the field `lemma`"),
        ("(S (NP (D My (NR 1)) (N aunt (NR 2))) (V grows (NR 3)))", "'1' .* the field `NR`"),
        (
            "(S (D (w My) (b my)) (N (w cats) (b cat)) (V (w ran) (b ran)) (N (w off) (b off)))",
            "'my' .* a lemma",
        ),
        ("(S (sn (dp Mi mi) (nc tías tía)) (vm comen comer))", "'mi' .* a lemma"),
        (f"( (META (ID-LOCAL a7) (URL here)) {TREE})", "'a7' .* the field `ID-LOCAL`"),
        (f"( (INFO (DOC a7) (BY me)) {TREE})\n" * 2, "'a7' .* an id"),
        (f"( {TREE} (SRC news.12))\n" * 2, "'news.12' .* an id"),
        ('(Clause :Subj (N :t "aunts") :Head (V :t "garden"))', "':Subj' .* a key"),
        ("(S (N form=Aunts lemma=aunt) (V form=garden))", "'form=Aunts' .* a key with its value"),
        ('(S (N "Aunts") (V "garden"))', ".* a quoted field"),
        ("(S (NP My/PRP$ aunt/NN) gardens/VBZ)", "'My/PRP.' .* with its tag"),
        ("(S (<T NP 0 1> (<L N NN NN aunt N>)))", "'NP' .* a part of a label"),
    ],
)
def test_a_dialect_with_more_than_words_is_refused(read, text, what):
    with pytest.raises(BalustradeError, match=f"trees, line 1: {what}.* Convert the trees"):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "(S (UH no) (UH no) (UH yes) (UH yes) (UH bye) (UH bye))",
        "(S Note: lol :D :P x=1 and/or well-known)",
        "(S (NP we) (VP saw (NP it (PP in (NP May (PP of (NP 1999)))))))",
        "( (S (NN Room) (CD 12)) (. .))\n" * 3,
        f"# text = My aunt grows (beans)!\n{TREE}\n(S Another tree)",
    ],
)
def test_text_that_only_resembles_such_a_dialect_is_read(read, text):
    assert all(tree.words for tree in read(text))


def test_the_words_must_be_those_that_a_comment_states(read):
    with pytest.raises(BalustradeError, match="line 3: the tree's words are not those of its comm"):
        read(f"{TREE}\n# text = My aunt grows!\n{TREE}")


@pytest.mark.parametrize("form", ["folder", "glob", "archive"])
def test_a_release_gives_its_trees_and_a_note_of_the_rest(write, tmp_path, caplog, form):
    others = {
        "stats.xml": "<?xml version='1.0'?>\n<treebank><size>1</size></treebank>",
        "eval.log": "12 checks passed",
        "news.txt": "(Reuters) My aunt grows beans!\nShe sells them.",
        "guide.pdf": b"%PDF\xff\xfe\0\0\0\0\0\0\0\0",
    }
    for name, content in {"a.conllu": table(CONLLU), "b.txt": TREE, **others}.items():
        write(f"release/{name}", content)
    path = {"folder": tmp_path / "release", "glob": tmp_path / "release/*"}.get(form)
    if form != "glob":
        write("release/not-to-release/a.conllu", table(CONLLU))
    path = path or shutil.make_archive(tmp_path / "release", "zip", tmp_path, "release")
    assert [tree.words for tree in read_trees(path)] == [WORDS, WORDS]
    assert all(name in caplog.text for name in others)
    assert [tree.words for tree in Treebank(*treebank_files(path))] == [WORDS, WORDS]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.mrg", "no tree"),
        ("b", '(S\n :a (N :t "x")\n :b (V :t "y"))'),
        ("b.txt", f"{TREE})\n{TREE}"),
        ("b", "(S (N é))".encode("latin-1")),
    ],
)
def test_damaged_trees_in_a_folder_are_not_passed_over(write, tmp_path, name, content):
    write("bank/a.mrg", TREE)
    write(f"bank/{name}", content)
    with pytest.raises(BalustradeError, match=f"{name}, line 1"):
        list(read_trees(tmp_path / "bank"))
