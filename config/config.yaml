# The demo, and the defaults for every other config. config/README.md explains each key.

name: demo
seed: 1
languages: [en, de, fr]
device: auto
checkpoint_minutes: 15

downloads:
  cache: null
  nltk_url: https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora
  conda_channel: conda-forge
  europarl_url: http://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz
  europarl_sha256: 0224c7c710c8a063dfd893b0cc0830202d61f4c75c17eb8e31836103d27d96e7

corpus:
  source: comtrans
  archive: null
  files: []
  pivot: en
  encoding: utf-8
  tokenised: false
  shuffle: true
  development: 1000
  evaluation: 1000
  max_training: null

subwords:
  size: 4000

model:
  encoder_layers: 3
  decoder_layers: 1
  heads: 8
  width: 96
  feed_forward: 192
  dropout: 0.0

training:
  epochs: 3.2
  batch_size: 512
  batch_unit: tokens
  max_length: 32
  learning_rate: 4.0e-3
  warmup_steps: 400
  decay: linear
  adam_betas: [0.9, 0.98]
  adam_epsilon: 1.0e-9
  clip_norm: 1.0
  label_smoothing: 0.1
  precision: auto
  pairs: {}

references:
  en: {source: treebank, path: "nltk:penn-sample"}
  de: {source: treebank, path: "nltk:universal-de"}
  fr: {source: treebank, path: "nltk:universal-fr"}

extraction:
  sentences: 1000
  max_length: 256
  layer_means: false

selection:
  sentences: 100
