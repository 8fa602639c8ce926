# The defaults of every config. `make format` writes this file.

# The name of the experiment. Its results go to `results/NAME/`.
name: demo

# The codes of the languages. Put Norwegian's "no" in quotes, or YAML reads it as false.
languages: [en, de, fr]

# The seed for shuffling the corpus, the initial weights, the batches and dropout.
seed: 1

# Where models run: `cpu`, `cuda`, `mps`, or `auto` for a GPU if one works. `spread` lets a large
# pretrained model fill all GPUs, then the main memory, then the disk.
device: auto

# The trees to score against, for each language, or `null` for a language that has none. Inside an
# entry, `null` takes back a value from an earlier file.
references:
  en: {source: treebank, path: 'nltk:penn-sample'}
  de: {source: treebank, path: 'nltk:universal-de'}
  fr: {source: treebank, path: 'nltk:universal-fr'}

# Hugging Face models to study, as in `[roberta-base, {model: my/folder, languages: [de]}]`.
pretrained: []

# Pretrained models whose heads are pooled, as in `{both: [roberta-base, xlm-roberta-base]}`. They
# need the same `sentences`, and a pool is not scored under the protocol `paper`.
pools: {}

# Train a translator for each ordered pair of `languages`.
translators: true

# Train each translator again with these seeds, on the same split of the corpus.
extra_seeds: []

# Also score each translator after these percentages of its training.
snapshots: []

# The minutes between two checkpoints of a training.
checkpoint_minutes: 15

# The parallel text on which the translators are trained.
corpus:
  # `comtrans` is the demo's, `europarl` is v7 (cs, de, en, es, fr), and `files` is your own.
  source: comtrans
  # Your own copy of Europarl, packed or as a folder. By default it is downloaded.
  archive: null
  # Sets of line-aligned files, as in `[{de: a.de, en: a.en}, {fr: b.fr, en: b.en}]`.
  files: []
  # The language that every set of `files` has. Its sentences join the sets.
  pivot: en
  # The encoding of the `files`.
  encoding: utf-8
  # Whether spaces already separate the words of the `files`.
  tokenised: false
  # Give each sentence's first word its usual case before BPE, as Moses does. A translator does the
  # same to all that it reads. Trees keep their words, and translations their capitals.
  truecase: false
  # Shuffle the corpus before it is split.
  shuffle: true
  # The number of sentences, from the start, on which the development loss is measured.
  development: 1000
  # The number of sentences, from the end, on which BLEU is measured.
  evaluation: 1000
  # If set, train on at most this many sentences.
  max_training: null

# The translators' BPE vocabularies.
subwords:
  # The size of the one vocabulary for all languages, with its 256 bytes and 5 special pieces. It
  # should split few words, or trees earn most of their score by keeping each word's pieces
  # together. By default it is 40,000, or as many as a small corpus can give.
  size: null
  # The size of a smaller vocabulary for each decoder, which makes a large `size` cheap. By default
  # there is none if you set `size`, and it is 1,000 if you do not.
  target_size: null
  # The most characters in a subword, or `null` for no limit.
  longest_piece: 16

# The translators' Transformer.
model:
  # The number of layers in the encoder.
  encoder_layers: 2
  # The number of layers in the decoder.
  decoder_layers: 1
  # The number of attention heads in a layer. It must divide `width`.
  heads: 8
  # The size of the embeddings and the hidden states.
  width: 96
  # The inner size of each feed-forward block.
  feed_forward: 192
  # The probability of dropping a unit, in attention too.
  dropout: 0.0
  # `torch` is PyTorch's initialisation. `neural-monkey` is the paper's, with tiny embeddings.
  initial_weights: torch
  # Whether the projections of attention's queries and output have biases.
  attention_biases: true

# How the translators are trained.
training:
  # The number of passes over the training set. It may be a fraction.
  epochs: 1.7
  # The size of a batch, in the `batch_unit`.
  batch_size: 1280
  # `sentences`, or `tokens` of the longer side, with padding.
  batch_unit: tokens
  # Sentence pairs with more subwords than this on either side are skipped.
  max_length: 44
  # `muon` trains the layers' matrices with Muon and the rest with Adam. `adam` is Adam alone.
  optimiser: muon
  # Muon's peak learning rate. Lower it for a larger model.
  muon_rate: 0.02
  # Adam's peak learning rate.
  learning_rate: 0.008
  # The number of steps over which the learning rates rise linearly to their peaks.
  warmup_steps: 30
  # After the warm-up, the rates fall to zero (`linear`) or stay at their peaks (`none`).
  decay: linear
  # The decay rates of Adam's two moving averages.
  adam_betas: [0.9, 0.98]
  # The small number that Adam adds to its denominator.
  adam_epsilon: 1.0e-09
  # A gradient with a larger norm is scaled down to this one.
  clip_norm: 1.0
  # `model` clips the norm of the whole gradient, and `tensor` that of each tensor's gradient.
  clip_by: model
  # The share of each target's probability that is given to the whole vocabulary instead.
  label_smoothing: 0.1
  # `float32`, `bfloat16` or `float16`. `auto` takes 16 bits on a GPU, or with AVX-512 BF16.
  precision: auto
  # Use balustrade's compiled kernels on a CPU. `false` uses plain PyTorch, which is slower.
  cpu_kernels: true
  # Other values of these keys for single pairs, as in `{en-de: {epochs: 20}}`.
  pairs: {}

# Which sentences the models read, and how their attention is stored.
extraction:
  # The number of sentences to score in each language. A treebank with a `train` part gives
  # `fitting.sentences` of them from that, and the rest from `test`, or else from `dev`.
  sentences: 1000
  # Draw the sentences at random, by `seed`, instead of taking the first ones.
  sample: false
  # A sentence is skipped if any model splits it into more subwords than this, with EOS.
  max_length: 256
  # For the paper's tables, add each layer's mean as one more head, as the authors' script does.
  layer_means: false
  # Remove punctuation before a model reads a sentence.
  strip_punctuation: false
  # Give a causal model an attention sink: a token before the sentence, which is then dropped.
  sink: true
  # Let pretrained models read the text's own spacing, and not a space between all words.
  as_written: false
  # Whose hidden states to store and probe beside the attention: those of the `pretrained` models,
  # of `all` models, or of `none`. Each model with probes gets its embeddings anyway.
  states: pretrained
  # Store only the largest weight in each row of attention, for small dumps. Only the paper's method
  # and protocol are then scored, with no controls, probes, head patterns or explorers.
  hardened: false

# What is scored with all heads.
analysis:
  # The ways of scoring a tree, besides the paper's. Name your own as `module:name`.
  protocols: [paper, words, standard]
  # The ways of turning attention into a tree, besides the paper's. Your own is `module:name`.
  methods: [balusters, distance, chart, vote, cohesion]
  # What to score in place of a model's attention: `random`, `uniform`, `mirrored`, `distance`. The
  # paper's method and the probes are always compared with `distance`, even if it is not here.
  controls: [random, mirrored]

# The greedy search for the heads that give the best trees.
selection:
  # Heads are selected on this many sentences from the start, and scored on the others.
  sentences: 100
  # What the selection maximises. By default `f1` under `standard`, and else `precision`.
  objective: null
  # If set, select at most this many heads.
  max_heads: null
  # With `false`, a pretrained model gets no head selection, no figures of its own, and no rows in
  # Tables 2 to 4.
  pretrained: true

# The probes: parsers that are fitted to a model's attention.
fitting:
  # The protocols under which probes are fitted. `dependency` needs a reference with arcs, and `[]`
  # fits no probes.
  protocols: [standard, dependency]
  # Probes are fitted on this many sentences, but on at most half, and scored on the others.
  sentences: 200
  # Smaller numbers of sentences on which probes are also fitted, for a learning curve.
  curve: [5, 17, 50]
  # With `false`, translators get no probes, no context-free twins and no verdicts.
  translators: true

# What the figures and the explorers show.
figures:
  # A second method, besides the paper's, for the head maps, the layer tables and the trees.
  method: cohesion
  # The protocol under which that method is scored. It must score phrases.
  protocol: standard
  # The sentences to draw, counted from 1 among those that are scored.
  sentences: [1]
  # The heads to draw as heatmaps, such as `L1H2`. By default, those that were selected first.
  heads: []
  # The number of sentences in each interactive explorer.
  explorer_sentences: 20

# Pairs of systems whose difference is tested, as in `[[en-de, rand.init]]`. Their probes are fitted
# on `fitting.sentences` trees at a time.
comparisons: []

# Tests of whether a model needs the heads that give its trees, and whether it uses the arcs.
masking:
  # The systems whose heads are masked, as in `[en-de, {name: roberta-base, heads: [L3H2]}]`.
  systems: []
  # The number of heads to mask in a system that does not list its `heads`.
  top: 8
  # How a head is masked: `zero` removes its output, and `uniform` evens out its attention.
  masks: [zero]
  # Minimal pairs on which to test the pretrained models, as in `{en: blimp/data}`.
  pairs: {}
  # The most sentences or pairs that a test reads.
  limit: 1000
  # The number of random sets of heads with which the masked ones are compared.
  random_sets: 20
  # The number of jobs into which each test is split.
  jobs: 4
  # The pretrained models whose attention is cut along the reference's dependency arcs.
  cuts: []
  # A treebank for the cuts, if a language's reference has no arcs, as in `{en: en.conllu}`.
  arcs: {}

# Where data come from, and where they are kept.
downloads:
  # Where downloads are kept. By default `$BALUSTRADE_CACHE`, or else the user's cache folder.
  cache: null
  # Where the demo's corpus and treebanks are downloaded from.
  nltk_url: https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora
  # The channel with the package `nltk_data`, which is tried if that download fails.
  conda_channel: conda-forge
  # Where Europarl's archive is downloaded from.
  europarl_url: http://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz
  # The checksum that Europarl's archive must have.
  europarl_sha256: 0224c7c710c8a063dfd893b0cc0830202d61f4c75c17eb8e31836103d27d96e7

# Variants to compare, as in `{large: {subwords: {size: 16000}}}`. Each is laid over the rest of the
# config, and may change any key but `name` and `sweep`. `null` takes a variant back.
sweep: {}
