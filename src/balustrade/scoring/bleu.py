"""BLEU, by sacreBLEU (Table 1)."""

from collections.abc import Sequence

from sacrebleu.metrics.bleu import BLEU

from balustrade.corpus.tokenise import detokenise
from balustrade.errors import BalustradeError


def bleu(
    translations: Sequence[str],
    references: Sequence[str],
    sources: Sequence[str],
    languages: Sequence[str],
    tokenised: bool,
) -> dict[str, float | str]:
    """Score detokenised translations, and beside them a plain copy of the source.

    If the corpus came `tokenised`, its sources and references are detokenised first.
    """
    if not len(translations) == len(references) == len(sources):  # sacreBLEU would not notice
        raise BalustradeError(
            f"{len(translations)} translations of {len(sources)} sentences "
            f"cannot be scored against {len(references)} references"
        )
    if tokenised:
        sources = [detokenise(line, languages[0]) for line in sources]
        references = [detokenise(line, languages[1]) for line in references]
    metric = BLEU(references=[references])
    return {
        "bleu": metric.corpus_score(translations, None).score,
        "signature": str(metric.get_signature()),
        "copy_bleu": metric.corpus_score(sources, None).score,
    }
