"""From a download to subword ids."""

from collections.abc import Sequence

from balustrade.config.sources import corpus_archive, corpus_files
from balustrade.corpus.parallel import SplitSettings, languages_of_file
from balustrade.planning.runs import Job, Run

PARTS = ("train", "dev", "eval")


def downloaded(run: Run, name: str) -> str:
    """Return the path of a download that depends on no setting, and so serves all runs."""
    return f"{run.everyone[0].folder}/downloads/{name}"


def get_europarl(run: Run) -> Job:
    config, archive = run.config, corpus_archive(run.config)
    checksum = config.downloads.europarl_sha256
    settings = {"languages": config.languages, "sha256": checksum, "archive": archive}
    return Job({}, settings, [archive] if archive else [])


def intersect(run: Run) -> Job:
    corpus, files = run.config.corpus, corpus_files(run.config)
    if corpus.source == "europarl":
        texts = [f"{run.folder_of(get_europarl)}/downloads/europarl"]
    elif corpus.source == "comtrans":
        texts = [downloaded(run, "comtrans")]
    else:
        texts = []
    settings: dict[str, object] = {
        "languages": run.config.languages,
        "source": corpus.source,
        "files": files,
        "pivot": corpus.pivot if files else "en",
        "encoding": corpus.encoding,
    }
    if any(len(languages_of_file(group, language)) > 1 for group in files for language in group):
        settings["columns"] = [list(group) for group in files]  # mappings are equal in any order
    return Job({"texts": texts}, settings, [path for group in files for path in group.values()])


def whole_text(run: Run, language: str) -> str:
    return f"{run.folder_of(intersect)}/corpus/all.{language}.txt"


def split(run: Run) -> Job:
    config, corpus = run.config, run.config.corpus
    inputs = {"corpus": [whole_text(run, language) for language in config.languages]}
    sizes = corpus.development, corpus.evaluation, corpus.max_training
    return Job(inputs, {"split": SplitSettings(*sizes, corpus.shuffle, config.seed)})


def text(run: Run, part: str, language: str) -> str:
    return f"{run.folder_of(split)}/corpus/{part}.{language}.txt"


def comes_tokenised(run: Run) -> bool:
    return run.config.corpus.tokenised or run.config.corpus.source == "comtrans"


def tokenise(run: Run, language: str) -> Job:
    texts = [text(run, part, language) for part in PARTS]
    return Job({"texts": texts}, {"tokenised": comes_tokenised(run)})


def words(run: Run, part: str, language: str) -> str:
    return f"{run.folder_of(tokenise, language=language)}/words/{part}.{language}.txt"


def truecase(run: Run, language: str) -> Job:
    texts = [words(run, part, language) for part in PARTS]
    return Job({"words": texts, "training": words(run, "train", language)})


def _truecased(run: Run, name: str, language: str) -> str:
    return f"{run.folder_of(truecase, language=language)}/truecased/{name}.{language}.txt"


def truecasers(run: Run, languages: Sequence[str]) -> list[str]:
    """Return the file of each language's truecaser, or none without `corpus.truecase`."""
    return [_truecased(run, "forms", each) for each in languages if run.config.corpus.truecase]


def _models_words(run: Run, part: str, language: str) -> str:
    """Return the path of the words as a translator reads them."""
    return (_truecased if run.config.corpus.truecase else words)(run, part, language)


def _learning(run: Run, languages: Sequence[str], size: int | None, key: str) -> Job:
    config = run.config.subwords
    settings = {
        "size": size,
        "setting": f"subwords.{key}",
        "exact": getattr(config, key) is not None,
        "longest_piece": config.longest_piece,
    }
    training = [_models_words(run, "train", language) for language in languages]
    return Job({"words": training}, settings, code="learn_subwords")


def learn_subwords(run: Run) -> Job:
    return _learning(run, run.config.languages, run.config.subwords.sizes()[0], "size")


def subwords(run: Run) -> str:
    return f"{run.folder_of(learn_subwords)}/subwords/subwords.model"


def encode(run: Run, language: str) -> Job:
    texts = [_models_words(run, part, language) for part in PARTS]
    return Job({"words": texts, "subwords": subwords(run)})


def ids(run: Run, part: str, language: str) -> str:
    return f"{run.folder_of(encode, language=language)}/subwords/{part}.{language}.npy"


def learn_target_subwords(run: Run, language: str) -> Job:
    return _learning(run, [language], run.config.subwords.sizes()[1], "target_size")


def target_subwords(run: Run, language: str) -> str:
    folder = run.folder_of(learn_target_subwords, language=language)
    return f"{folder}/subwords/target/{language}.model"


def encode_target(run: Run, language: str) -> Job:
    texts = [_models_words(run, part, language) for part in PARTS]
    return Job({"words": texts, "subwords": target_subwords(run, language)}, code="encode")


def target_ids(run: Run, part: str, language: str) -> str:
    """Return the path of what a decoder learns to write: in its own vocabulary, if it has one."""
    if not run.config.subwords.sizes()[1]:
        return ids(run, part, language)
    folder = run.folder_of(encode_target, language=language)
    return f"{folder}/subwords/target/{part}.{language}.npy"
