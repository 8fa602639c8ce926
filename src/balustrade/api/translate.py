"""From raw text to its translation."""

from collections.abc import Iterable, Iterator
from itertools import islice

from balustrade.corpus.subwords import EncodedSentences
from balustrade.corpus.tokenise import detokenise, tokenise
from balustrade.nmt.translator import Translator
from balustrade.nmt.translator import translate as decode_greedily
from balustrade.support.devices import claim_device
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath
from balustrade.support.limits import MAX_LENGTH
from balustrade.support.threads import thread_count

LINES_AT_ONCE = 2000


def translate(
    model: StrPath,
    lines: Iterable[str],
    *,
    max_length: int = MAX_LENGTH,
    device: str = "auto",
    threads: int | None = None,
) -> Iterator[str]:
    """Yield each line's greedy translation. A line that is empty or too long gives an empty one."""
    remaining = iter([lines] if isinstance(lines, str) else lines)
    with claim_device(device, thread_count(threads)) as claimed:
        translator = Translator.load(model, claimed)
        if "languages" not in translator.about:
            raise BalustradeError(f"{model}: is untrained, and translates nothing")
        (source, target), subwords = translator.about["languages"], translator.subwords
        while part := list(islice(remaining, LINES_AT_ONCE)):
            words = (translator.truecase(tokenise(line, source).split(), source) for line in part)
            ids = EncodedSentences.of(map(subwords.encode, words))
            for translation in decode_greedily(translator.model, ids, max_length):
                yield detokenise(translator.decode(translation), target)
