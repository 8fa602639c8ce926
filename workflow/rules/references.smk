# Read each language's reference trees, and choose the sentences to score.

from balustrade.corpus.catalogue import DATASETS, NLTK_PREFIX
from balustrade.syntax.treebank import treebank_files


def treebank_inputs(wildcards):
    path = config["references"][wildcards.language]["path"]
    if path.startswith(NLTK_PREFIX):
        return f"{OUT}/downloads/{path.removeprefix(NLTK_PREFIX)}"
    return treebank_files(path)


def treebank_settings(wildcards):
    entry = config["references"][wildcards.language]
    built_in = entry["path"].startswith(NLTK_PREFIX)
    name = DATASETS[entry["path"].removeprefix(NLTK_PREFIX)].title if built_in else entry["path"]
    return {"name": name, "kind": None, "encoding": "utf-8", **entry}


rule read_treebank:
    input:
        treebank_inputs,
    output:
        trees=f"{OUT}/references/all/{{language}}.jsonl",
        about=f"{OUT}/references/all/{{language}}.json",
    log:
        f"{OUT}/logs/read_treebank.{{language}}.log",
    resources:
        mem_mb=500,
        runtime=10,
    params:
        settings=treebank_settings,
        code=code("read_treebank"),
    script:
        "../scripts/read_treebank.py"


rule treebank_sentences:
    input:
        expand(rules.read_treebank.output.trees, language=SCORED),
    output:
        f"{OUT}/references/sentences.txt",
    log:
        f"{OUT}/logs/treebank_sentences.log",
    resources:
        mem_mb=500,
        runtime=10,
    params:
        code=code("treebank_sentences"),
    script:
        "../scripts/treebank_sentences.py"


rule choose_references:
    input:
        trees=rules.read_treebank.output.trees,
        about=rules.read_treebank.output.about,
        subwords=rules.learn_subwords.output[0],
        training=f"{OUT}/corpus/train.{{language}}.txt",
    output:
        trees=f"{OUT}/references/{{language}}.jsonl",
        about=f"{OUT}/references/{{language}}.json",
    log:
        f"{OUT}/logs/choose_references.{{language}}.log",
    resources:
        mem_mb=500,
        runtime=10,
    params:
        sentences=config["extraction"]["sentences"],
        max_length=config["extraction"]["max_length"],
        code=code("choose_references"),
    script:
        "../scripts/choose_references.py"
