"""Trees that were published without their words, as `____ ___ _`, because of a licence."""

import logging
from collections.abc import Iterable, Iterator

from balustrade.errors import BalustradeError
from balustrade.syntax.reference import Reference

log = logging.getLogger(__name__)

_MASKS = "_█⛔"


def skip_withheld(trees: Iterable[Reference], name: str) -> Iterator[Reference]:
    """Yield the trees, with a failed parse in place of each one whose words are withheld."""
    count, has_words, withheld = 0, False, False
    for tree in trees:
        masked = bool(tree.words) and not any(word.strip(_MASKS) for word in tree.words)
        has_words |= bool(tree.words) and not masked
        # Amid real text, a line of underscores is one word, or is tagged as punctuation.
        is_rule = len(tree.words) == 1 or len(tree.tagged or ()) == len(tree.words)
        withheld = masked and (withheld or not is_rule)
        count += withheld
        yield Reference([], []) if withheld else tree
    if count and not has_words:
        raise BalustradeError(
            f"{name}: the words of every sentence, from line 1 on, are withheld (`____`). "
            "Restore them as the treebank's README says."
        )
    if count:
        log.warning("%s: skipped %d sentences whose words are withheld (`____`)", name, count)
