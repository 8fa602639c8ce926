# Four pretrained encoders on the demo's treebanks, with no training.

name: pretrained
translators: false

# BERT and RoBERTa know only English.
pretrained:
  - google-t5/t5-small
  - {model: google-bert/bert-base-cased, languages: [en]}
  - {model: FacebookAI/roberta-base, languages: [en]}
  - FacebookAI/xlm-roberta-base

pools:
  both-robertas: [roberta-base, xlm-roberta-base]

analysis:
  controls: [random, mirrored, uniform]

selection:
  sentences: 200
  max_heads: 40
