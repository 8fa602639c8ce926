"""The config: every key, with its type and its default. config/README.md explains each."""

from dataclasses import fields
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PlainSerializer

from balustrade.attention.settings import Precision
from balustrade.config.values import (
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
from balustrade.induction.controls import CONTROLS
from balustrade.induction.methods import METHODS
from balustrade.induction.protocols import PROTOCOLS
from balustrade.interventions.effects import Mask
from balustrade.nmt import settings
from balustrade.nmt.settings import Architecture, Recipe
from balustrade.probes.kinds import FittedProtocol
from balustrade.support.errors import (
    EXPLORER_SENTENCES,
    FITTING_SENTENCES,
    MAX_LENGTH,
    SELECTION_SENTENCES,
)

# For an entry in which a key that is left out means something other than its default.
_ONLY_WHAT_WAS_GIVEN = PlainSerializer(lambda entry: entry.model_dump(exclude_unset=True))


class ReferenceEntry(Section):
    source: Literal["treebank", "stanza", "command"] = "treebank"
    path: OrNull[str] = None
    encoding: OrNull[str] = None
    parser: OrNull[Literal["constituency", "dependency"]] = None
    models: OrNull[str] = None
    command: OrNull[str] = None
    name: OrNull[str] = None
    kind: OrNull[Literal["annotated", "parsed", "projected"]] = None


def _model_alone(entry: object) -> object:
    return {"model": entry} if isinstance(entry, str) else entry


class StepEntry(Section):
    """A checkpoint: another folder, or another revision of the same model."""

    model: OrNull[Text] = None
    revision: OrNull[Text] = None


class PretrainedEntry(Section):
    model: Text
    name: OrNull[Name] = None
    prefix: str = ""
    languages: OrNull[Languages] = None
    revision: OrNull[Text] = None
    precision: Precision = "float32"
    tokeniser: OrNull[Text] = None
    tags: dict[Language, Text] = {}
    sentences: OrNull[Count] = None
    steps: dict[
        VariantName,
        Annotated[StepEntry, BeforeValidator(_model_alone, json_schema_input_type=str | StepEntry)],
    ] = {}


class Corpus(Section):
    source: Literal["comtrans", "europarl", "files"] = "comtrans"
    archive: OrNull[str] = None
    files: list[Annotated[dict[Language, Text], Field(min_length=2)]] = []
    pivot: Language = "en"
    encoding: Text = "utf-8"
    tokenised: Flag = False
    truecase: Flag = False
    shuffle: Flag = True
    development: Count = 1000
    evaluation: Count = 1000
    max_training: OrNull[Count] = None


class Subwords(Section):
    size: OrNull[VocabularySize] = None
    target_size: OrNull[VocabularySize] = None
    longest_piece: OrNull[Annotated[Count, Field(le=512)]] = 16

    def sizes(self) -> tuple[int, int | None]:
        """Return the encoders' vocabulary size, and each decoder's if it has its own.

        Without a `size`, these are the demo's two, and they shrink to fit a small corpus.
        """
        if self.size is None:
            return 40_000, self.target_size or 1000
        return self.size, self.target_size


class Model(Section):
    encoder_layers: Count = 2
    decoder_layers: Count = 1
    heads: Count = 8
    width: Count = 96
    feed_forward: Count = 192
    dropout: Fraction = 0.0
    initial_weights: settings.InitialWeights = "torch"
    attention_biases: Flag = True

    def architecture(self) -> Architecture:
        return Architecture(**dict(self))


class PairTraining(Section):
    epochs: Positive = 1.7
    batch_size: Count = 1280
    batch_unit: settings.BatchUnit = "tokens"
    max_length: Length = 44
    optimiser: settings.Optimiser = "muon"
    muon_rate: Positive = 0.02
    learning_rate: Positive = 8e-3
    warmup_steps: Steps = 30
    decay: settings.Decay = "linear"
    adam_betas: Annotated[list[Fraction], Field(min_length=2, max_length=2)] = [0.9, 0.98]
    adam_epsilon: Positive = 1e-9
    clip_norm: Positive = 1.0
    clip_by: settings.ClipBy = "model"
    label_smoothing: Fraction = 0.1
    precision: settings.Precision = "auto"
    cpu_kernels: Flag = True


class Training(PairTraining):
    pairs: dict[str, Annotated[PairTraining, _ONLY_WHAT_WAS_GIVEN]] = {}

    def recipe(self, pair: str, seed: int) -> Recipe:
        """Return the shared settings, with the pair's own laid over them."""
        own = self.pairs.get(pair, PairTraining())
        values = dict(self) | {key: getattr(own, key) for key in own.model_fields_set}
        values |= {"seed": seed, "adam_betas": tuple(values["adam_betas"])}
        return Recipe(*(values[field.name] for field in fields(Recipe)))


class Extraction(Section):
    sentences: Count = 1000
    sample: Flag = False
    max_length: Length = MAX_LENGTH
    layer_means: Flag = False
    strip_punctuation: Flag = False
    sink: Flag = True
    as_written: Flag = False
    hardened: Flag = False


class Analysis(Section):
    protocols: list[NamedProtocol] = Field(default_factory=lambda: [*PROTOCOLS.values()])
    methods: list[NamedMethod] = Field(default_factory=lambda: [*METHODS.values()])
    controls: Distinct[Annotated[str, among(CONTROLS)]] = ["random", "mirrored"]


class Selection(Section):
    sentences: Count = SELECTION_SENTENCES
    objective: OrNull[Literal["precision", "f1"]] = None
    max_heads: OrNull[Count] = None
    pretrained: Flag = True


class Fitting(Section):
    protocols: Distinct[FittedProtocol] = ["standard", "dependency"]
    sentences: Count = FITTING_SENTENCES
    curve: Distinct[Count] = [5, 17, 50]
    translators: Flag = True


class Figures(Section):
    method: NamedMethod = Field(default_factory=lambda: METHODS["cohesion"])
    protocol: NamedProtocol = Field(default_factory=lambda: PROTOCOLS["standard"])
    sentences: Distinct[Count] = [1]
    heads: list[HeadName] = []
    explorer_sentences: Count = EXPLORER_SENTENCES


class MaskedSystem(Section):
    """A system, and which of its heads are masked. By default, those that head addition chose."""

    name: Text
    heads: list[HeadName] = []
    parser: OrNull[Text] = None


def _system_alone(entry: object) -> object:
    return {"name": entry} if isinstance(entry, str) else entry


class Masking(Section):
    systems: list[
        Annotated[
            MaskedSystem, BeforeValidator(_system_alone, json_schema_input_type=str | MaskedSystem)
        ]
    ] = []
    top: Count = 8
    masks: Annotated[Distinct[Mask], Field(min_length=1)] = ["zero"]
    pairs: dict[Language, OrNull[Text]] = {}
    limit: Count = 1000
    random_sets: Steps = 20
    jobs: Count = 4
    cuts: Distinct[Text] = []
    arcs: dict[Language, OrNull[Text]] = {}

    def system(self, name: str) -> MaskedSystem:
        return {each.name: each for each in self.systems}[name]


class Downloads(Section):
    cache: OrNull[str] = None
    nltk_url: Address = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora"
    conda_channel: Text = "conda-forge"
    europarl_url: Address = "http://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz"
    europarl_sha256: Checksum = "0224c7c710c8a063dfd893b0cc0830202d61f4c75c17eb8e31836103d27d96e7"


class Config(Section):
    """The config of a run."""

    name: Name = "demo"
    languages: Languages = ["en", "de", "fr"]
    seed: Seed = 1
    device: Literal["auto", "cpu", "cuda", "mps", "spread"] = "auto"
    references: dict[Language, OrNull[Annotated[ReferenceEntry, _ONLY_WHAT_WAS_GIVEN]]] = {
        "en": ReferenceEntry(source="treebank", path="nltk:penn-sample"),
        "de": ReferenceEntry(source="treebank", path="nltk:universal-de"),
        "fr": ReferenceEntry(source="treebank", path="nltk:universal-fr"),
    }
    pretrained: list[
        Annotated[
            PretrainedEntry,
            BeforeValidator(_model_alone, json_schema_input_type=str | PretrainedEntry),
            _ONLY_WHAT_WAS_GIVEN,
        ]
    ] = []
    pools: dict[Name, OrNull[Annotated[Distinct[Text], Field(min_length=2)]]] = {}
    translators: Flag = True
    extra_seeds: Distinct[Seed] = []
    snapshots: Distinct[Percent] = []
    checkpoint_minutes: Positive = 15
    corpus: Corpus = Corpus()
    subwords: Subwords = Subwords()
    model: Model = Model()
    training: Training = Training()
    extraction: Extraction = Extraction()
    analysis: Analysis = Analysis()
    selection: Selection = Selection()
    fitting: Fitting = Fitting()
    figures: Figures = Figures()
    comparisons: list[Annotated[Distinct[Text], Field(min_length=2, max_length=2)]] = []
    masking: Masking = Masking()
    downloads: Downloads = Downloads()
    # Each variant's keys are checked once they have been laid over the others.
    sweep: dict[VariantName, OrNull[dict[str, object]]] = {}

    @property
    def has_sweep(self) -> bool:
        return any(changes is not None for changes in self.sweep.values())
