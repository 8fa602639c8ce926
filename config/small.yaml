# Do balustrades grow as a translator learns? Two translators, one on each of two cores, in about
# two hours, each scored at snapshots along the way.

name: small
languages: [en, fr]
snapshots: [1, 3, 10, 25, 50, 75]

corpus:
  source: europarl
  max_training: 250000

subwords:
  size: 8000

model:
  encoder_layers: 4
  decoder_layers: 2
  heads: 8
  width: 160
  feed_forward: 480

training:
  epochs: 2.5
  batch_size: 4096
  max_length: 64
  muon_rate: 0.01
  learning_rate: 4.0e-3
  warmup_steps: 100

selection:
  sentences: 200
