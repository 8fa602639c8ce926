"""Reference trees from Stanza, on the very words that the encoder reads."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import stanza
import torch
from huggingface_hub.constants import ENDPOINT
from stanza.resources import common

from balustrade.corpus.download import DownloadError, cache_lock, download
from balustrade.support.errors import BalustradeError, first_line
from balustrade.support.files import StrPath, sha256
from balustrade.treebanks.command_parser import ParserCrashError, Sentences, parse_around_crashes
from balustrade.treebanks.conll import project
from balustrade.treebanks.labels import ROOT_LABELS, find_punctuation
from balustrade.treebanks.reference import Arcs, Phrase, Reference
from balustrade.treebanks.stanza_index import INDEX, model_files, packages, read_index, stanza_code

KINDS = {"constituency": "parsed", "dependency": "projected"}


def fetch_models(language: str, parser: str, cache: Path) -> dict[str, object]:
    """Download Stanza's default models. Return their `folder`, and their files' checksums.

    All languages and parsers share the folder. Files that are in it need no network.
    """
    folder = cache / "stanza" / stanza.__resources_version__
    # An earlier release's cache has a folder for each language and parser.
    if (folder / f"{language}-{parser}" / INDEX).exists():
        folder /= f"{language}-{parser}"
    try:
        with cache_lock(cache, "stanza"):
            files = _download(language, parser, folder)
    except DownloadError as error:
        raise BalustradeError(
            f"Stanza's {parser} models for {language}: {error}. Check the network and run again, "
            f"or download them elsewhere and give their folder as `references.{language}.models`."
        ) from None
    checksums = {str(path.relative_to(folder)): sha256(path) for path in sorted(files)}
    return {"folder": str(folder), "sha256": checksums}


def _download(language: str, parser: str, folder: Path) -> list[Path]:
    """Stanza's own downloader would leave a second copy of each file in Hugging Face's cache."""
    version, server = common.DEFAULT_RESOURCES_VERSION, common.DEFAULT_RESOURCES_URL
    if server.lower() in ("stanford", "stanfordnlp"):
        server = common.STANFORDNLP_RESOURCES_URL
    download(f"{server}/resources_{version}.json", None, folder / INDEX)
    try:
        index = read_index(folder)
    except BalustradeError as error:  # such as a proxy's login page
        (folder / INDEX).unlink()
        raise DownloadError(str(error)) from None
    code, paths = stanza_code(index, language), []
    for name, md5 in model_files(index, language, parser).items():
        pattern = common.expand_model_url(index, common.DEFAULT_MODEL_URL)
        url = pattern.format(resources_version=version, lang=code, filename=name)
        url = url.replace("https://huggingface.co/", f"{ENDPOINT}/")  # HF_ENDPOINT names a mirror
        paths.append(download(url, f"md5:{md5}", folder / code / name))
    return paths


def parse_with_stanza(
    sentences: Sentences, language: str, parser: str, models: StrPath, device: torch.device
) -> list[Reference]:
    """Return a tree for each sentence. One that Stanza fails on has no words."""
    pipeline = _pipeline(language, parser, Path(models), device)
    reference = _constituency if parser == "constituency" else _dependency

    def parse(batch: Sentences) -> list[Reference]:
        try:
            parsed = pipeline([list(words) for words in batch]).sentences
            return [reference(words, each) for words, each in zip(batch, parsed, strict=True)]
        except Exception as error:  # Stanza's failures share no base class
            said = f"{type(error).__name__}: {first_line(error)}"
            raise ParserCrashError(f"Stanza's {parser} parser failed ({said})") from None

    return parse_around_crashes(sentences, parse)


def _pipeline(language: str, parser: str, folder: Path, device: torch.device) -> Any:
    advice = (
        f"Check `references.{language}.models`. If the cache was cleared, run "
        "`snakemake --forcerun fetch_stanza`."
    )
    if not (folder / INDEX).exists():
        raise BalustradeError(f"{folder / INDEX}: no such file. {advice}")
    index = read_index(folder)
    try:
        return stanza.Pipeline(
            stanza_code(index, language),
            dir=str(folder),
            package=None,
            processors=packages(index, language, parser),
            tokenize_pretokenized=True,
            download_method=None,  # or it goes to the network, even with every model on disk
            device=str(device),
            logging_level="ERROR",
        )
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        raise BalustradeError(
            f"Stanza cannot load a {parser} parser for {language} from {folder} ({error}). {advice}"
        ) from None


def describe(parser: str) -> dict[str, str]:
    """Return how the tables name these references."""
    return {"name": f"Stanza {stanza.__version__}, {parser}", "kind": KINDS[parser]}


def _punctuation(sentence: Any) -> list[int]:
    tags = [(word.upos or "", word.xpos or "") for word in sentence.words]
    found = find_punctuation([word.text for word in sentence.words], tags)
    return [index for index, is_mark in enumerate(found) if is_mark]


def _constituents(sentence: Any) -> list[Phrase]:
    """Read the phrases from the tree itself, since its printed form escapes the words."""
    phrases: list[Phrase] = []
    leaves = 0
    pending: list[tuple[Any, int | None]] = [(sentence.constituency, None)]
    while pending:
        node, first = pending.pop()
        if node.is_leaf():
            leaves += 1
        elif first is None:
            pending += [(node, leaves), *((child, None) for child in reversed(node.children))]
        elif pending or node.label not in ROOT_LABELS:
            phrases.append((first, leaves - 1, node.label))
    if leaves != len(sentence.words):
        raise ValueError(f"its tree has {leaves} leaves for {len(sentence.words)} words")
    return phrases


def _constituency(words: Sequence[str], sentence: Any) -> Reference:
    return Reference.of(words, _constituents(sentence), _punctuation(sentence))


def _dependency(words: Sequence[str], sentence: Any) -> Reference:
    heads = [word.head for word in sentence.words]
    relations = [word.deprel for word in sentence.words]
    tagged, indices = _punctuation(sentence), list(range(len(words)))
    arcs = Arcs(list(words), indices, heads, relations, [index in tagged for index in indices])
    return Reference.of(words, project(heads, relations), tagged, arcs)
