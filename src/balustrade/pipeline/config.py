"""The config: every key, with its type, its default and its description.

`make format` writes config/config.yaml, the schema and the reference page from these.
"""

from dataclasses import fields
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PlainSerializer

from balustrade.attention.settings import Precision
from balustrade.induction.controls import CONTROLS
from balustrade.induction.methods import METHODS
from balustrade.induction.protocols import PROTOCOLS
from balustrade.interventions.effects import Mask
from balustrade.nmt import settings
from balustrade.nmt.settings import Architecture, Recipe
from balustrade.pipeline.values import (
    Address,
    Checksum,
    Count,
    Distinct,
    Flag,
    Fraction,
    HeadName,
    Language,
    Languages,
    Length,
    Name,
    NamedMethod,
    NamedProtocol,
    OrNull,
    Percent,
    Positive,
    Section,
    Seed,
    Steps,
    Text,
    VariantName,
    VocabularySize,
    among,
)
from balustrade.probes.kinds import FittedProtocol
from balustrade.support.limits import (
    EXPLORER_SENTENCES,
    FITTING_SENTENCES,
    MAX_LENGTH,
    SELECTION_SENTENCES,
)

# For an entry in which a key that is left out means something other than its default.
_ONLY_WHAT_WAS_GIVEN = PlainSerializer(lambda entry: entry.model_dump(exclude_unset=True))


class ReferenceEntry(Section):
    source: Literal["treebank", "stanza", "command"] = "treebank"
    """Where the trees come from: a `treebank`, the parser `stanza`, or a `command` of yours."""
    path: OrNull[str] = None
    """The treebank: a file, a folder or a glob, in brackets, CoNLL or TIGER-XML. These are
    downloaded: `nltk:penn-sample`, `nltk:penn-arcs`, `nltk:universal-de`, `nltk:universal-fr`."""
    encoding: OrNull[str] = None
    """The treebank's encoding, if it is not UTF-8."""
    parser: OrNull[Literal["constituency", "dependency"]] = None
    """Which of Stanza's parsers to run. By default, English and German get `constituency`, and
    other languages get `dependency`."""
    models: OrNull[str] = None
    """A folder of Stanza's models, with their `resources.json`. By default they are downloaded."""
    command: OrNull[str] = None
    """The shell command that parses the evaluation set, for `source: command`."""
    name: OrNull[str] = None
    """What the tables call these trees."""
    kind: OrNull[Literal["annotated", "parsed", "projected"]] = None
    """What the tables say of the trees' origin: `annotated`, `parsed` or `projected`."""


def _model_alone(entry: object) -> object:
    return {"model": entry} if isinstance(entry, str) else entry


class StepEntry(Section):
    """A checkpoint: another folder, or another revision of the same model."""

    model: OrNull[Text] = None
    """The checkpoint's folder, or its name on the hub. By default, the model's own."""
    revision: OrNull[Text] = None
    """The checkpoint's branch, tag or commit on the hub."""


class PretrainedEntry(Section):
    model: Text
    """The model's name on the Hugging Face hub, or its folder."""
    name: OrNull[Name] = None
    """What the tables call it. Two revisions of one model each need a name."""
    prefix: str = ""
    """Text that the model reads before each sentence, such as T5's task prefix."""
    languages: OrNull[Languages] = None
    """The languages that it reads. By default, all of `languages`."""
    revision: OrNull[Text] = None
    """A branch, tag or commit on the hub."""
    precision: Precision = "float32"
    """The type in which its weights are loaded."""
    tokeniser: OrNull[Text] = None
    """The name or folder of a tokeniser, for a model that has none of its own."""
    tags: dict[Language, Text] = {}
    """Language tags for NLLB, M2M100 and mBART, as in `{zh: zho_Hant}`, if a code is not enough."""
    sentences: OrNull[Count] = None
    """If set, the model reads only this many of each language's sentences, from the start."""
    steps: dict[
        VariantName,
        Annotated[StepEntry, BeforeValidator(_model_alone, json_schema_input_type=str | StepEntry)],
    ] = {}
    """Checkpoints of its training, as in `{step-500: run/checkpoint-500, step-900: {revision:
    step900}}`. Each gets a probe, for `series.tsv`. The untrained model is made from the first."""


class Corpus(Section):
    source: Literal["comtrans", "europarl", "files"] = "comtrans"
    """`comtrans` is the demo's, `europarl` is v7 (cs, de, en, es, fr), and `files` is your own."""
    archive: OrNull[str] = None
    """Your own copy of Europarl, packed or as a folder. By default it is downloaded."""
    files: list[Annotated[dict[Language, Text], Field(min_length=2)]] = []
    """Sets of line-aligned files, as in `[{de: a.de, en: a.en}, {fr: b.fr, en: b.en}]`."""
    pivot: Language = "en"
    """The language that every set of `files` has. Its sentences join the sets."""
    encoding: Text = "utf-8"
    """The encoding of the `files`."""
    tokenised: Flag = False
    """Whether spaces already separate the words of the `files`."""
    truecase: Flag = False
    """Give each sentence's first word its usual case before BPE, as Moses does. A translator does
    the same to all that it reads. Trees keep their words, and translations their capitals."""
    shuffle: Flag = True
    """Shuffle the corpus before it is split."""
    development: Count = 1000
    """The number of sentences, from the start, on which the development loss is measured."""
    evaluation: Count = 1000
    """The number of sentences, from the end, on which BLEU is measured."""
    max_training: OrNull[Count] = None
    """If set, train on at most this many sentences."""


class Subwords(Section):
    size: OrNull[VocabularySize] = None
    """The size of the one vocabulary for all languages, with its 256 bytes and 5 special pieces. It
    should split few words, or trees earn most of their score by keeping each word's pieces
    together. By default it is 40,000, or as many as a small corpus can give."""
    target_size: OrNull[VocabularySize] = None
    """The size of a smaller vocabulary for each decoder, which makes a large `size` cheap. By
    default there is none if you set `size`, and it is 1,000 if you do not."""
    longest_piece: OrNull[Annotated[Count, Field(le=512)]] = 16
    """The most characters in a subword, or `null` for no limit."""

    def sizes(self) -> tuple[int, int | None]:
        """Return the encoders' vocabulary size, and each decoder's if it has its own.

        Without a `size`, these are the demo's two, and they shrink to fit a small corpus.
        """
        if self.size is None:
            return 40_000, self.target_size or 1000
        return self.size, self.target_size


class Model(Section):
    encoder_layers: Count = 2
    """The number of layers in the encoder."""
    decoder_layers: Count = 1
    """The number of layers in the decoder."""
    heads: Count = 8
    """The number of attention heads in a layer. It must divide `width`."""
    width: Count = 96
    """The size of the embeddings and the hidden states."""
    feed_forward: Count = 192
    """The inner size of each feed-forward block."""
    dropout: Fraction = 0.0
    """The probability of dropping a unit, in attention too."""
    initial_weights: settings.InitialWeights = "torch"
    """`torch` is PyTorch's initialisation. `neural-monkey` is the paper's, with tiny embeddings."""
    attention_biases: Flag = True
    """Whether the projections of attention's queries and output have biases."""

    def architecture(self) -> Architecture:
        return Architecture(**dict(self))


class PairTraining(Section):
    epochs: Positive = 1.7
    """The number of passes over the training set. It may be a fraction."""
    batch_size: Count = 1280
    """The size of a batch, in the `batch_unit`."""
    batch_unit: settings.BatchUnit = "tokens"
    """`sentences`, or `tokens` of the longer side, with padding."""
    max_length: Length = 44
    """Sentence pairs with more subwords than this on either side are skipped."""
    optimiser: settings.Optimiser = "muon"
    """`muon` trains the layers' matrices with Muon and the rest with Adam. `adam` is Adam alone."""
    muon_rate: Positive = 0.02
    """Muon's peak learning rate. Lower it for a larger model."""
    learning_rate: Positive = 8e-3
    """Adam's peak learning rate."""
    warmup_steps: Steps = 30
    """The number of steps over which the learning rates rise linearly to their peaks."""
    decay: settings.Decay = "linear"
    """After the warm-up, the rates fall to zero (`linear`) or stay at their peaks (`none`)."""
    adam_betas: Annotated[list[Fraction], Field(min_length=2, max_length=2)] = [0.9, 0.98]
    """The decay rates of Adam's two moving averages."""
    adam_epsilon: Positive = 1e-9
    """The small number that Adam adds to its denominator."""
    clip_norm: Positive = 1.0
    """A gradient with a larger norm is scaled down to this one."""
    clip_by: settings.ClipBy = "model"
    """`model` clips the norm of the whole gradient, and `tensor` that of each tensor's gradient."""
    label_smoothing: Fraction = 0.1
    """The share of each target's probability that is given to the whole vocabulary instead."""
    precision: settings.Precision = "auto"
    """`float32`, `bfloat16` or `float16`. `auto` takes 16 bits on a GPU, or with AVX-512 BF16."""
    cpu_kernels: Flag = True
    """Use balustrade's compiled kernels on a CPU. `false` uses plain PyTorch, which is slower."""


class Training(PairTraining):
    pairs: dict[str, Annotated[PairTraining, _ONLY_WHAT_WAS_GIVEN]] = {}
    """Other values of these keys for single pairs, as in `{en-de: {epochs: 20}}`."""

    def recipe(self, pair: str, seed: int) -> Recipe:
        """Return the shared settings, with the pair's own laid over them."""
        own = self.pairs.get(pair, PairTraining())
        values = dict(self) | {key: getattr(own, key) for key in own.model_fields_set}
        values |= {"seed": seed, "adam_betas": tuple(values["adam_betas"])}
        return Recipe(*(values[field.name] for field in fields(Recipe)))


class Extraction(Section):
    sentences: Count = 1000
    """The number of sentences to score in each language. A treebank with a `train` part gives
    `fitting.sentences` of them from that, and the rest from `test`, or else from `dev`."""
    sample: Flag = False
    """Draw the sentences at random, by `seed`, instead of taking the first ones."""
    max_length: Length = MAX_LENGTH
    """A sentence is skipped if any model splits it into more subwords than this, with EOS."""
    layer_means: Flag = False
    """For the paper's tables, add each layer's mean as one more head, as the authors' script
    does."""
    strip_punctuation: Flag = False
    """Remove punctuation before a model reads a sentence."""
    sink: Flag = True
    """Give a causal model an attention sink: a token before the sentence, which is then dropped."""
    as_written: Flag = False
    """Let pretrained models read the text's own spacing, and not a space between all words."""
    states: Literal["pretrained", "all", "none"] = "pretrained"
    """Whose hidden states to store and probe beside the attention: those of the `pretrained`
    models, of `all` models, or of `none`. Each model with probes gets its embeddings anyway."""
    hardened: Flag = False
    """Store only the largest weight in each row of attention, for small dumps. Only the paper's
    method and protocol are then scored, with no controls, probes, head patterns or explorers."""


class Analysis(Section):
    protocols: list[NamedProtocol] = Field(default_factory=lambda: [*PROTOCOLS.values()])
    """The ways of scoring a tree, besides the paper's. Name your own as `module:name`."""
    methods: list[NamedMethod] = Field(default_factory=lambda: [*METHODS.values()])
    """The ways of turning attention into a tree, besides the paper's. Your own is `module:name`."""
    controls: Distinct[Annotated[str, among(CONTROLS)]] = ["random", "mirrored"]
    """What to score in place of a model's attention: `random`, `uniform`, `mirrored`, `distance`.
    The paper's method and the probes are always compared with `distance`, even if it is not
    here."""


class Selection(Section):
    sentences: Count = SELECTION_SENTENCES
    """Heads are selected on this many sentences from the start, and scored on the others."""
    objective: OrNull[Literal["precision", "f1"]] = None
    """What the selection maximises. By default `f1` under `standard`, and else `precision`."""
    max_heads: OrNull[Count] = None
    """If set, select at most this many heads."""
    pretrained: Flag = True
    """With `false`, a pretrained model gets no head selection, no figures of its own, and no rows
    in Tables 2 to 4."""


class Fitting(Section):
    protocols: Distinct[FittedProtocol] = ["standard", "dependency"]
    """The protocols under which probes are fitted. `dependency` needs a reference with arcs, and
    `[]` fits no probes."""
    sentences: Count = FITTING_SENTENCES
    """Probes are fitted on this many sentences, but on at most half, and scored on the others."""
    curve: Distinct[Count] = [5, 17, 50]
    """Smaller numbers of sentences on which probes are also fitted, for a learning curve."""
    translators: Flag = True
    """With `false`, translators get no probes, no context-free twins and no verdicts."""


class Figures(Section):
    method: NamedMethod = Field(default_factory=lambda: METHODS["cohesion"])
    """A second method, besides the paper's, for the head maps, the layer tables and the trees."""
    protocol: NamedProtocol = Field(default_factory=lambda: PROTOCOLS["standard"])
    """The protocol under which that method is scored. It must score phrases."""
    sentences: Distinct[Count] = [1]
    """The sentences to draw, counted from 1 among those that are scored."""
    heads: list[HeadName] = []
    """The heads to draw as heatmaps, such as `L1H2`. By default, those that were selected first."""
    explorer_sentences: Count = EXPLORER_SENTENCES
    """The number of sentences in each interactive explorer."""


class MaskedSystem(Section):
    """A system, and which of its heads are masked."""

    name: Text
    """The system's name, such as `en-de` or `roberta-base`."""
    heads: list[HeadName] = []
    """The heads to mask, such as `L3H2`. By default, the `top` heads that were selected first."""
    parser: OrNull[Text] = None
    """The file of a fitted parser, whose `top` strongest heads are masked instead."""


def _system_alone(entry: object) -> object:
    return {"name": entry} if isinstance(entry, str) else entry


class Masking(Section):
    systems: list[
        Annotated[
            MaskedSystem, BeforeValidator(_system_alone, json_schema_input_type=str | MaskedSystem)
        ]
    ] = []
    """The systems whose heads are masked, as in `[en-de, {name: roberta-base, heads: [L3H2]}]`."""
    top: Count = 8
    """The number of heads to mask in a system that does not list its `heads`."""
    masks: Annotated[Distinct[Mask], Field(min_length=1)] = ["zero"]
    """How a head is masked: `zero` removes its output, and `uniform` evens out its attention."""
    pairs: dict[Language, OrNull[Text]] = {}
    """Minimal pairs on which to test the pretrained models, as in `{en: blimp/data}`."""
    limit: Count = 1000
    """The most sentences or pairs that a test reads."""
    random_sets: Steps = 20
    """The number of random sets of heads with which the masked ones are compared."""
    jobs: Count = 4
    """The number of jobs into which each test is split."""
    cuts: Distinct[Text] = []
    """The pretrained models whose attention is cut along the reference's dependency arcs."""
    arcs: dict[Language, OrNull[Text]] = {}
    """A treebank for the cuts, if a language's reference has no arcs, as in `{en: en.conllu}`."""

    def system(self, name: str) -> MaskedSystem:
        return {each.name: each for each in self.systems}[name]


class Downloads(Section):
    cache: OrNull[str] = None
    """Where downloads are kept. By default `$BALUSTRADE_CACHE`, or else the user's cache folder."""
    nltk_url: Address = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora"
    """Where the demo's corpus and treebanks are downloaded from."""
    conda_channel: Text = "conda-forge"
    """The channel with the package `nltk_data`, which is tried if that download fails."""
    europarl_url: Address = "http://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz"
    """Where Europarl's archive is downloaded from."""
    europarl_sha256: Checksum = "0224c7c710c8a063dfd893b0cc0830202d61f4c75c17eb8e31836103d27d96e7"
    """The checksum that Europarl's archive must have."""


class Config(Section):
    """The config of a run."""

    name: Name = "demo"
    """The name of the experiment. Its results go to `results/NAME/`."""
    languages: Languages = ["en", "de", "fr"]
    """The codes of the languages. Put Norwegian's "no" in quotes, or YAML reads it as false."""
    seed: Seed = 1
    """The seed for shuffling the corpus, the initial weights, the batches and dropout."""
    device: Literal["auto", "cpu", "cuda", "mps", "spread"] = "auto"
    """Where models run: `cpu`, `cuda`, `mps`, or `auto` for a GPU if one works. `spread` lets a
    large pretrained model fill all GPUs, then the main memory, then the disk."""
    references: dict[Language, OrNull[Annotated[ReferenceEntry, _ONLY_WHAT_WAS_GIVEN]]] = {
        "en": ReferenceEntry(source="treebank", path="nltk:penn-sample"),
        "de": ReferenceEntry(source="treebank", path="nltk:universal-de"),
        "fr": ReferenceEntry(source="treebank", path="nltk:universal-fr"),
    }
    """The trees to score against, for each language, or `null` for a language that has none. Inside
    an entry, `null` takes back a value from an earlier file."""
    pretrained: list[
        Annotated[
            PretrainedEntry,
            BeforeValidator(_model_alone, json_schema_input_type=str | PretrainedEntry),
            _ONLY_WHAT_WAS_GIVEN,
        ]
    ] = []
    """Hugging Face models to study, as in `[roberta-base, {model: my/folder, languages: [de]}]`."""
    pools: dict[Name, OrNull[Annotated[Distinct[Text], Field(min_length=2)]]] = {}
    """Pretrained models whose heads are pooled, as in `{both: [roberta-base, xlm-roberta-base]}`.
    They need the same `sentences`, and a pool is not scored under the protocol `paper`."""
    translators: Flag = True
    """Train a translator for each ordered pair of `languages`."""
    extra_seeds: Distinct[Seed] = []
    """Train each translator again with these seeds, on the same split of the corpus."""
    snapshots: Distinct[Percent] = []
    """Also score each translator after these percentages of its training."""
    checkpoint_minutes: Positive = 15
    """The minutes between two checkpoints of a training."""
    corpus: Corpus = Corpus()
    """The parallel text on which the translators are trained."""
    subwords: Subwords = Subwords()
    """The translators' BPE vocabularies."""
    model: Model = Model()
    """The translators' Transformer."""
    training: Training = Training()
    """How the translators are trained."""
    extraction: Extraction = Extraction()
    """Which sentences the models read, and how their attention is stored."""
    analysis: Analysis = Analysis()
    """What is scored with all heads."""
    selection: Selection = Selection()
    """The greedy search for the heads that give the best trees."""
    fitting: Fitting = Fitting()
    """The probes: parsers that are fitted to a model's attention."""
    figures: Figures = Figures()
    """What the figures and the explorers show."""
    comparisons: list[Annotated[Distinct[Text], Field(min_length=2, max_length=2)]] = []
    """Pairs of systems whose difference is tested, as in `[[en-de, rand.init]]`. Their probes are
    fitted on `fitting.sentences` trees at a time."""
    masking: Masking = Masking()
    """Tests of whether a model needs the heads that give its trees, and whether it uses the
    arcs."""
    downloads: Downloads = Downloads()
    """Where data come from, and where they are kept."""
    sweep: dict[VariantName, OrNull[dict[str, object]]] = {}
    """Variants to compare, as in `{large: {subwords: {size: 16000}}}`. Each is laid over the rest
    of the config, and may change any key but `name` and `sweep`. `null` takes a variant back."""

    @property
    def has_sweep(self) -> bool:
        return any(changes is not None for changes in self.sweep.values())
