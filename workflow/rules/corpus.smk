# Download, intersect and split.

from balustrade.corpus.catalogue import DATASETS

CORPUS = config["corpus"]
TOKENISED = CORPUS["tokenised"] or CORPUS["source"] == "comtrans"


rule download:
    output:
        directory(f"{OUT}/downloads/{{dataset}}"),
    log:
        f"{OUT}/logs/download.{{dataset}}.log",
    wildcard_constraints:
        dataset="|".join(DATASETS),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    script:
        "../scripts/download.py"


rule get_europarl:
    input:
        archive=ARCHIVE or [],
    output:
        directory(f"{OUT}/downloads/europarl"),
    log:
        f"{OUT}/logs/get_europarl.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    params:
        languages=LANGUAGES,
        sha256=config["downloads"]["europarl_sha256"],
        code=code("get_europarl"),
    script:
        "../scripts/get_europarl.py"


rule intersect:
    input:
        CORPUS_PATHS or f"{OUT}/downloads/{CORPUS['source']}",
    output:
        text=[f"{OUT}/corpus/all.{language}.txt" for language in LANGUAGES],
        report=f"{OUT}/corpus/intersection.json",
    log:
        f"{OUT}/logs/intersect.log",
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.corpus()),
    params:
        languages=LANGUAGES,
        source=CORPUS["source"],
        files=CORPUS_FILES,
        pivot=CORPUS["pivot"] if CORPUS_FILES else "en",
        encoding=CORPUS["encoding"],
        code=code("intersect"),
    script:
        "../scripts/intersect.py"


rule split:
    input:
        corpus=rules.intersect.output.text,
        treebank_sentences=f"{OUT}/references/sentences.txt",
    output:
        **{part: [f"{OUT}/corpus/{part}.{each}.txt" for each in LANGUAGES] for part in PARTS},
        report=f"{OUT}/corpus/split.json",
    log:
        f"{OUT}/logs/split.log",
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.corpus()),
    params:
        settings={
            key: CORPUS[key] for key in ("development", "evaluation", "max_training", "shuffle")
        },
        seed=config["seed"],
        code=code("split"),
    script:
        "../scripts/split.py"
