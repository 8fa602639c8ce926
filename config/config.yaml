# The defaults of every config. config/README.md explains each key in full.

name: demo  # results go to results/NAME/
languages: [en, de, fr]
seed: 1
device: auto  # or cpu, cuda, mps or spread

# Where the reference trees come from: a treebank, `source: stanza`, or `source: command`.
# A path is a file, a folder or a glob, in brackets, CoNLL or TIGER-XML.
references:
  en: {source: treebank, path: "nltk:penn-sample"}
  de: {source: treebank, path: "nltk:universal-de"}
  fr: {source: treebank, path: "nltk:universal-fr"}

# Hugging Face names or folders, as in [roberta-base, {model: my/folder, languages: [de]}].
# An entry may also have a name, prefix, revision, precision, tokeniser, tags and steps.
pretrained: []
pools: {}  # pretrained models whose heads are pooled, as in {both: [roberta-base, folder]}

translators: true  # train one for each ordered pair of languages
extra_seeds: []  # train each again with these seeds
snapshots: []  # also score each after these percentages of its training
checkpoint_minutes: 15

corpus:
  source: comtrans  # or europarl, or files
  archive: null  # with europarl: your copy of it
  files: []  # with files: line-aligned sets, as in [{en: text.en, de: text.de, fr: text.fr}]
  pivot: en  # the language in which several sets meet
  encoding: utf-8
  tokenised: false
  truecase: false  # as Moses does it, before BPE
  shuffle: true
  development: 1000  # sentences for the development loss
  evaluation: 1000  # sentences for BLEU
  max_training: null

subwords:
  size: null  # one BPE vocabulary for all languages; null is 40000, or less for a small corpus
  target_size: null  # a smaller one for each decoder, which trains faster; 1000 if `size` is null
  longest_piece: 16  # in characters; null for no limit

model:
  encoder_layers: 2
  decoder_layers: 1
  heads: 8  # in a layer
  width: 96
  feed_forward: 192
  dropout: 0.0
  initial_weights: torch  # torch, or neural-monkey as the authors had
  attention_biases: true

training:
  epochs: 1.7
  batch_size: 1280
  batch_unit: tokens  # or sentences
  max_length: 44  # longer pairs are skipped
  optimiser: muon  # for the layers' matrices, and Adam for the rest; or adam for all
  muon_rate: 0.02
  learning_rate: 8.0e-3  # Adam's
  warmup_steps: 30
  decay: linear  # or none
  adam_betas: [0.9, 0.98]
  adam_epsilon: 1.0e-9
  clip_norm: 1.0
  clip_by: model  # or tensor, to clip each tensor's gradient by itself
  label_smoothing: 0.1
  precision: auto
  cpu_kernels: true  # false trains with plain torch, which is slower
  pairs: {}  # other settings for single pairs, as in {en-de: {epochs: 10}}

extraction:
  sentences: 1000  # score each language's first so many
  sample: false  # draw them at random from the whole treebank
  max_length: 256  # in subwords
  layer_means: false  # as in the authors' script
  strip_punctuation: false  # before the model reads a sentence
  sink: true  # a causal model gets a token before the sentence, for its idle attention
  as_written: false  # pretrained models read the text's own spaces, and none of ours
  hardened: false  # small dumps, for the paper's four tables alone

analysis:
  protocols: [paper, words, standard]
  methods: [balusters, distance, chart, vote, cohesion]
  controls: [random, mirrored]  # and uniform

selection:
  sentences: 100  # choose heads on the first so many, and hold out the others
  objective: null  # precision or f1; by default f1 under `standard`, and else precision
  max_heads: null
  pretrained: true  # false searches only the translators' heads

fitting:
  protocols: [standard, dependency]  # the second only where the reference has arcs; [] fits nothing
  sentences: 200  # fit on the first so many, or on half if there are few, and hold out the others
  curve: [5, 17, 50]  # also fit probes on so few trees
  translators: true  # false fits only to pretrained models

figures:
  method: cohesion  # gets head maps, layer tables and trees, beside the paper's
  protocol: standard
  sentences: [1]  # counted among those that are scored
  heads: []  # for the heatmaps; by default the first that head addition chose
  explorer_sentences: 20

# Pairs of systems whose difference is tested, as in [[en-de, rand.init]]. See docs/comparing.md.
comparisons: []

# Does a model need the heads that give its trees, and does it use the arcs? See docs/masking.md.
masking:
  systems: []  # those to test, as in [en-de, {name: roberta-base, heads: [L3H2, L8H5]}]
  top: 8  # without `heads`: mask the first so many that head addition chose
  masks: [zero]  # or uniform, or both
  pairs: {}  # minimal pairs for pretrained models, as in {en: blimp/data}
  limit: 1000  # sentences or pairs
  random_sets: 20
  jobs: 4  # for each test
  cuts: []  # pretrained models whose attention is cut along the reference's arcs
  arcs: {}  # a treebank for the cuts, where the reference has no arcs, as in {en: en.conllu}

sweep: {}  # variants to compare, as in {large: {subwords: {size: 16000}}}

downloads:
  cache: null
  nltk_url: https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora
  conda_channel: conda-forge
  europarl_url: http://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz
  europarl_sha256: 0224c7c710c8a063dfd893b0cc0830202d61f4c75c17eb8e31836103d27d96e7
