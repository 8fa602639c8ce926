# What the demo adds to config.yaml: one real encoder. It is used only when no config is given, so
# no config of yours inherits it. Without the Hugging Face hub, the demo goes on without it.

pretrained:
  - {model: FacebookAI/roberta-base, languages: [en], sentences: 200}

selection:
  max_heads: 16  # all that a translator has

fitting:  # less than the defaults, to keep the demo short
  protocols: [standard]
  sentences: 100
  curve: [17]
