# The demo: six small translators under the paper's conditions, and one pretrained encoder. It is
# laid over config.yaml only when no config is given, so no config of yours inherits it.

subwords:
  size: 40000
  target_size: 1000

model:
  encoder_layers: 4
  decoder_layers: 1
  heads: 16
  width: 128
  feed_forward: 128
  initial_weights: neural-monkey
  attention_biases: false

training:
  epochs: 2
  muon_rate: 0.005
  learning_rate: 4.0e-3

# Without the Hugging Face hub, the demo goes on without it.
pretrained:
  - {model: FacebookAI/roberta-base, languages: [en], sentences: 200}

# The rest keeps the demo short: it scores only what its pages show.
analysis: {methods: [], protocols: [words], controls: []}
selection: {pretrained: false}
fitting: {translators: false, protocols: [standard], sentences: 100, curve: []}
figures: {method: balusters, protocol: paper, sentences: []}
