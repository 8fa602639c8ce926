"""Finds text in a script that puts no spaces between words, such as Chinese, Japanese or Thai."""

import re
from collections.abc import Iterable

LINES_CHECKED = 100

_HAN_AND_KANA = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_THAI_LAO_KHMER = "\u0e00-\u0eff\u1780-\u17ff"
_TAI_THAM_BALINESE_JAVANESE = "\u1a20-\u1aaf\u1b00-\u1b7f\ua980-\ua9df"
_BURMESE = "\u1000-\u109f"
_TIBETAN_SYLLABLE_ENDS = "\u0f0b-\u0f0d"
# Each script, with the most characters that one of its words usually has.
_SCRIPTS = [
    (re.compile(f"[{_HAN_AND_KANA}]"), 4),
    (re.compile(f"[{_THAI_LAO_KHMER}{_TAI_THAM_BALINESE_JAVANESE}]"), 8),
    (re.compile(f"[{_BURMESE}]"), 5),
    (re.compile(f"[{_TIBETAN_SYLLABLE_ENDS}]"), 2),
]


def unspaced_problem(lines: Iterable[str]) -> str | None:
    """Return what to do, if most of these lines' text is in runs far longer than a word."""
    letters = joined = 0
    example = ""
    for line in lines:
        chunks = line.split()
        for chunk in chunks:
            size = sum(len(script.findall(chunk)) / word for script, word in _SCRIPTS)
            is_sentence = len(chunks) == 1 and (size > 1 or bool(size and chunk[-1] in "。！？"))
            count = sum(map(str.isalpha, chunk))
            letters += count
            if size > 2 or is_sentence:
                joined += count
                example = example or chunk[:20]
    if 2 * joined <= letters:
        return None
    return (
        f"has no spaces between its words, so {example!r} would be one word. Segment it into words "
        "first, with a tool such as jieba (Chinese), fugashi (Japanese), PyThaiNLP (Thai) or "
        "botok (Tibetan), and put a space between them."
    )
