"""Names two sources of attention, and says how they were made differently."""

from pathlib import PurePath

from balustrade.attention.source import AttentionSource, ModelAttention


def contrasting_names(a: AttentionSource, b: AttentionSource) -> tuple[str, str]:
    """Return the models' names; with those of their files, if the two would be the same."""
    first, second = (" + ".join(map(_name, each.members)) for each in (a, b))
    if first != second:
        return first, second
    files = PurePath(a.title).name, PurePath(b.title).name
    marks = next(pair for pair in (files, (a.title, b.title), "AB") if pair[0] != pair[1])
    return f"{first} ({marks[0]})", f"{second} ({marks[1]})"


def _name(member: ModelAttention) -> str:
    """Trees and imported attention go by their files."""
    identity = member.identity
    return identity.title if member.heads and (identity.name or identity.model) else member.title


def made_differently(a: AttentionSource, b: AttentionSource) -> dict[str, tuple[str, str]]:
    """Return each setting that both record and that differs, with its two values."""
    if not (a.heads and b.heads):  # a file of trees
        return {}
    ours, theirs = _settings(a), _settings(b)
    return {key: (own, theirs[key]) for key, own in ours.items() if theirs.get(key, own) != own}


def _settings(source: AttentionSource) -> dict[str, str]:
    found: dict[str, list[str]] = {}
    for member in source.members:
        own = member.identity.reading if member.origin.get("kind") == "pretrained" else {}
        if own.get("sink") == "no" and not (member.maxima_only or member.causal):
            del own["sink"]  # an encoder never has one
        own["punctuation"] = "stripped" if member.stripped else "read"
        own["shape"] = f"{member.layers} x {member.per_layer} heads"
        for key, value in own.items():
            found.setdefault(key, []).append(value)
    return {key: " + ".join(dict.fromkeys(values)) for key, values in found.items()}
