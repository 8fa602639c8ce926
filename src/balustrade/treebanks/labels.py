"""What a node's label says: its category, and whether its word is punctuation."""

import re
from collections.abc import Sequence
from functools import lru_cache

from balustrade.treebanks.reference import is_punctuation, is_punctuation_tag

ROOT_LABELS = {"", "ROOT", "TOP", "VROOT"}
# Categories that many treebanks share. They help to tell a label from a word.
PHRASE_LABELS = ROOT_LABELS | {
    *("S", "SBAR", "SBARQ", "SINV", "SQ", "SENT", "IP", "CP", "FRAG", "X", "XP", "NT"),
    *("NP", "VP", "PP", "AP", "DP", "QP", "ADJP", "ADVP", "CONJP", "INTJ", "PRN", "PRT", "UCP"),
    *("WHNP", "WHPP", "WHADJP", "WHADVP"),
}
_UNIVERSAL_WORD_TAGS = {
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON"),
    *("PROPN", "PRT", "SCONJ", "SYM", "VERB", "X"),
}
# Between arcs, these tags mark words whatever a second tag says. Scorers of phrases take the Penn
# Treebank's `$` and `#` for punctuation, and those of arcs do not.
WORD_TAGS_OF_ARCS = _UNIVERSAL_WORD_TAGS | {"$", "#"}
# Tags of words in the Penn Treebank, Universal Dependencies, STTS and the French Treebank. Their
# words are no punctuation whatever they look like: `%` is a noun, and `-` may mean "to".
WORD_TAGS = _UNIVERSAL_WORD_TAGS | {
    *("CC", "CD", "DT", "EX", "FW", "IN", "JJ", "JJR", "JJS", "LS", "MD", "NN", "NNS", "NNP"),
    *("NNPS", "PDT", "POS", "PRP", "PRP$", "RB", "RBR", "RBS", "RP", "TO", "UH", "VB"),
    *("VBD", "VBG", "VBN", "VBP", "VBZ", "WDT", "WP", "WRB", "HYPH", "NFP", "ADD", "AFX", "GW"),
    *("XX", "APPR", "CARD", "FM", "KON", "NE", "XY"),
    *("N", "V", "P", "NC", "NPP", "NPR", "ET", "PREF"),
    *("-LSB-", "-RSB-"),  # the literature's list of punctuation tags lacks these
}

# Unicode counts these as punctuation, but they are often read out as words.
_SPOKEN_SIGNS = frozenset("%‰％&＆§#@*_/\\")
_SIGN = re.compile(r"\W+|&\w+;")
_FEATURES = re.compile(r"(?<=.)##.*")
_FUNCTION_TAGS = re.compile(r"[-=].*|(?<=\w);.*")


@lru_cache(maxsize=4096)
def category(label: str) -> str:
    """Return a label without its function tags, indices and features: `NP` for `NP-SBJ-1`."""
    label = _FEATURES.sub("", label)
    return label if label.startswith(("-", "=")) else _FUNCTION_TAGS.sub("", label)


def find_punctuation(words: Sequence[str], tags: Sequence[tuple[str, ...]]) -> list[bool]:
    """Return whether each word of a sentence is punctuation. A word may have several tags.

    A tag that we know decides. Any other tag stands for punctuation if, in this sentence, it is
    on a punctuation mark, and on nothing but signs.
    """
    on_marks, on_words = set(), set()
    for word, own in zip(words, tags, strict=True):
        if word.isalnum() or not _SIGN.fullmatch(word):
            on_words.add(own)
        elif is_punctuation(word) and _SPOKEN_SIGNS.isdisjoint(word):
            on_marks.add(own)
    learnt = {own for own in on_marks - on_words if any(own) and WORD_TAGS.isdisjoint(own)}
    return [own in learnt or any(map(is_punctuation_tag, own)) for own in tags]
