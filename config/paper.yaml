# The experiment of Mareček and Rosa (2019). It needs GPUs: see docs/workflow.md.

name: paper
languages: [en, de, fr]

corpus:
  source: europarl
  truecase: true
  shuffle: true
  development: 1000
  evaluation: 1000
  # The authors intersected seven languages, which left this many. Three leave more.
  max_training: 486272

subwords:
  size: 100000
  longest_piece: null

model:
  encoder_layers: 6
  decoder_layers: 6
  heads: 16
  width: 512
  feed_forward: 4096
  # The paper's "dropout 0.9" is the probability of keeping a unit.
  dropout: 0.1
  initial_weights: neural-monkey
  attention_biases: false

training:
  epochs: 10
  batch_size: 30
  batch_unit: sentences
  max_length: 64
  optimiser: adam
  learning_rate: 3.0e-4
  warmup_steps: 0
  decay: none
  adam_betas: [0.9, 0.997]
  adam_epsilon: 1.0e-9
  clip_norm: 1.0
  clip_by: tensor
  label_smoothing: 0.1

# Constituency parses for English and German; for French, a projected dependency parse.
references:
  en: {source: stanza}
  de: {source: stanza}
  fr: {source: stanza}

extraction:
  sentences: 1000
  max_length: 64
  # The authors' script adds each layer's mean as one more head, though the paper does not say so.
  layer_means: true

selection:
  sentences: 100
