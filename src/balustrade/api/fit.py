"""Fits a parser to a model's attention, its hidden states or its embeddings."""

from balustrade.api.arguments import Dumps, Trees, as_path, held, open_attention
from balustrade.api.parsers import GivenProtocol, protocol_to_fit
from balustrade.attention.heads import HeadNames, choose_heads
from balustrade.probes.fitter import Fit, Fitter, check_on, fit_and_score, fitter_of
from balustrade.probes.kinds import ATTENTION
from balustrade.probes.parser import BLIND_WITHOUT_TREES
from balustrade.scoring.scorer import Scorer
from balustrade.scoring.selection import Draws
from balustrade.support.errors import FITTING_SENTENCES, MAX_LENGTH, BalustradeError
from balustrade.support.files import StrPath, refuse_to_overwrite


def fit(
    dump: Dumps,
    reference: Trees | None = None,
    output: StrPath | None = None,
    *,
    on: str = ATTENTION,
    first: int = FITTING_SENTENCES,
    protocol: GivenProtocol | None = None,
    heads: HeadNames | None = None,
    control: str | None = None,
    repeats: int = 0,
    seed: int = 1,
    max_length: int = MAX_LENGTH,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> Fit:
    """Fit a parser on the `first` sentences, and write it to `output` if that is given.

    With a reference it is a probe, of arcs if the reference has them, and is scored on the other
    sentences; or it is fitted on the treebank's `train`, and scored on its `test`. With none it
    uses no trees. `repeats` fits a probe so many more times, on sentences drawn with `seed`.
    It reads only the named `heads`, and with a `control`, that in the place of the attention.

    A probe may be fitted `on` the `states` or the `embeddings` instead. It then chooses the layer
    of the states on the sentences that it is fitted on.
    """
    check_on(on, heads=heads, control=control)
    if on != ATTENTION and reference is None:
        raise BalustradeError(f"a parser on {on} is fitted to trees, so it needs a reference")
    draws = Draws(repeats, seed)
    if first < 1:
        raise BalustradeError(f"a parser cannot be fitted on {first} sentences; give 1 or more")
    if repeats and reference is None:
        raise BalustradeError("`repeats` gives the spread of a score, so it needs a reference")
    with open_attention(dump) as source:
        if output is not None:
            dumps = dump if isinstance(dump, list | tuple) else [dump]
            refuse_to_overwrite(output, as_path(reference), *map(as_path, dumps))
        references = None if reference is None else held(reference, encoding)
        protocol = protocol_to_fit(protocol, references)
        chosen = None if heads is None else choose_heads(source.heads, heads)
        if references is None:
            fitter = Fitter(source, protocol, threads, control)
            if all(member.causal for member in source.members):
                raise BalustradeError(f"{source.title}: {BLIND_WITHOUT_TREES} Give a reference.")
            result = Fit(fitter.without_trees(first, max_length, chosen), None)
        else:
            scorer = Scorer(source, references, protocol, max_length, threads)
            result = fit_and_score(scorer, fitter_of(scorer, on, control), first, chosen, draws)
    if output is not None:
        result.save(output)
    return result
