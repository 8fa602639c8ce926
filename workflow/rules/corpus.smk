# Download, intersect and split.

CORPUS = config["corpus"]
TOKENISED = CORPUS["tokenised"] or CORPUS["source"] == "comtrans"
OWN_FILES = [
    {language: str(Path(path).expanduser()) for language, path in group.items()}
    for group in CORPUS["files"]
]


rule download:
    output:
        directory(f"{OUT}/downloads/{{dataset}}"),
    log:
        f"{OUT}/logs/download.{{dataset}}.log",
    wildcard_constraints:
        dataset=r"[^/]+",
    localrule: True
    resources:
        mem_mb=500,
        runtime=30,
    script:
        "../scripts/download.py"


rule intersect:
    input:
        [path for group in OWN_FILES for path in group.values()]
        or f"{OUT}/downloads/{CORPUS['source']}",
    output:
        text=[f"{OUT}/corpus/all.{language}.txt" for language in LANGUAGES],
        report=f"{OUT}/corpus/intersection.json",
    log:
        f"{OUT}/logs/intersect.log",
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        languages=LANGUAGES,
        files=OWN_FILES,
        pivot=CORPUS["pivot"] if OWN_FILES else "en",
        encoding=CORPUS["encoding"],
        code=code("intersect"),
    script:
        "../scripts/intersect.py"


rule split:
    input:
        corpus=rules.intersect.output.text,
        # Ancient, so that new reference trees retrain nothing. The rule `choose_references`
        # then keeps any sentence that was trained on from being scored.
        treebank_sentences=ancient(f"{OUT}/references/sentences.txt"),
    output:
        **{part: [f"{OUT}/corpus/{part}.{each}.txt" for each in LANGUAGES] for part in PARTS},
        report=f"{OUT}/corpus/split.json",
    log:
        f"{OUT}/logs/split.log",
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        settings={
            key: CORPUS[key] for key in ("development", "evaluation", "max_training", "shuffle")
        },
        seed=config["seed"],
        code=code("split"),
    script:
        "../scripts/split.py"
