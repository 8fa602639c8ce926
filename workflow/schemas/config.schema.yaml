# For editors. `make format` writes it from src/balustrade/config/keys.py.
$defs:
  Analysis:
    additionalProperties: false
    properties:
      protocols:
        items: {type: string}
        title: Protocols
        type: array
      methods:
        items: {type: string}
        title: Methods
        type: array
      controls:
        default: [random, mirrored]
        items: {type: string}
        title: Controls
        type: array
    title: Analysis
    type: object
  Corpus:
    additionalProperties: false
    properties:
      source:
        default: comtrans
        enum: [comtrans, europarl, files]
        title: Source
        type: string
      archive:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Archive
      files:
        default: []
        items:
          additionalProperties: {minLength: 1, type: string}
          minProperties: 2
          type: object
        title: Files
        type: array
      pivot: {default: en, title: Pivot, type: string}
      encoding: {default: utf-8, minLength: 1, title: Encoding, type: string}
      tokenised: {default: false, title: Tokenised, type: boolean}
      truecase: {default: false, title: Truecase, type: boolean}
      shuffle: {default: true, title: Shuffle, type: boolean}
      development: {default: 1000, minimum: 1, title: Development, type: integer}
      evaluation: {default: 1000, minimum: 1, title: Evaluation, type: integer}
      max_training:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Max Training
    title: Corpus
    type: object
  Downloads:
    additionalProperties: false
    properties:
      cache:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Cache
      nltk_url: {default: 'https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora',
        title: Nltk Url, type: string}
      conda_channel: {default: conda-forge, minLength: 1, title: Conda Channel, type: string}
      europarl_url: {default: 'http://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz', title: Europarl
          Url, type: string}
      europarl_sha256: {default: 0224c7c710c8a063dfd893b0cc0830202d61f4c75c17eb8e31836103d27d96e7, title: Europarl
          Sha256, type: string}
    title: Downloads
    type: object
  Extraction:
    additionalProperties: false
    properties:
      sentences: {default: 1000, minimum: 1, title: Sentences, type: integer}
      sample: {default: false, title: Sample, type: boolean}
      max_length: {default: 256, minimum: 2, title: Max Length, type: integer}
      layer_means: {default: false, title: Layer Means, type: boolean}
      strip_punctuation: {default: false, title: Strip Punctuation, type: boolean}
      sink: {default: true, title: Sink, type: boolean}
      as_written: {default: false, title: As Written, type: boolean}
      hardened: {default: false, title: Hardened, type: boolean}
    title: Extraction
    type: object
  Figures:
    additionalProperties: false
    properties:
      method: {title: Method, type: string}
      protocol: {title: Protocol, type: string}
      sentences:
        default: [1]
        items: {minimum: 1, type: integer}
        title: Sentences
        type: array
      heads:
        default: []
        items: {type: string}
        title: Heads
        type: array
      explorer_sentences: {default: 20, minimum: 1, title: Explorer Sentences, type: integer}
    title: Figures
    type: object
  Fitting:
    additionalProperties: false
    properties:
      protocols:
        default: [standard, dependency]
        items:
          enum: [standard, dependency]
          type: string
        title: Protocols
        type: array
      sentences: {default: 200, minimum: 1, title: Sentences, type: integer}
      curve:
        default: [5, 17, 50]
        items: {minimum: 1, type: integer}
        title: Curve
        type: array
      translators: {default: true, title: Translators, type: boolean}
    title: Fitting
    type: object
  MaskedSystem:
    additionalProperties: false
    description: A system, and which of its heads are masked. By default, those that head addition chose.
    properties:
      name: {minLength: 1, title: Name, type: string}
      heads:
        default: []
        items: {type: string}
        title: Heads
        type: array
      parser:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Parser
    required: [name]
    title: MaskedSystem
    type: object
  Masking:
    additionalProperties: false
    properties:
      systems:
        default: []
        items:
          anyOf:
          - {type: string}
          - {$ref: '#/$defs/MaskedSystem'}
        title: Systems
        type: array
      top: {default: 8, minimum: 1, title: Top, type: integer}
      masks:
        default: [zero]
        items:
          enum: [zero, uniform]
          type: string
        minItems: 1
        title: Masks
        type: array
      pairs:
        additionalProperties:
          anyOf:
          - {minLength: 1, type: string}
          - {type: 'null'}
        default: {}
        title: Pairs
        type: object
      limit: {default: 1000, minimum: 1, title: Limit, type: integer}
      random_sets: {default: 20, minimum: 0, title: Random Sets, type: integer}
      jobs: {default: 4, minimum: 1, title: Jobs, type: integer}
      cuts:
        default: []
        items: {minLength: 1, type: string}
        title: Cuts
        type: array
      arcs:
        additionalProperties:
          anyOf:
          - {minLength: 1, type: string}
          - {type: 'null'}
        default: {}
        title: Arcs
        type: object
    title: Masking
    type: object
  Model:
    additionalProperties: false
    properties:
      encoder_layers: {default: 2, minimum: 1, title: Encoder Layers, type: integer}
      decoder_layers: {default: 1, minimum: 1, title: Decoder Layers, type: integer}
      heads: {default: 8, minimum: 1, title: Heads, type: integer}
      width: {default: 96, minimum: 1, title: Width, type: integer}
      feed_forward: {default: 192, minimum: 1, title: Feed Forward, type: integer}
      dropout: {default: 0.0, exclusiveMaximum: 1, minimum: 0, title: Dropout, type: number}
      initial_weights:
        default: torch
        enum: [torch, neural-monkey]
        title: Initial Weights
        type: string
      attention_biases: {default: true, title: Attention Biases, type: boolean}
    title: Model
    type: object
  PairTraining:
    additionalProperties: false
    properties:
      epochs: {default: 1.7, exclusiveMinimum: 0, title: Epochs, type: number}
      batch_size: {default: 1280, minimum: 1, title: Batch Size, type: integer}
      batch_unit:
        default: tokens
        enum: [sentences, tokens]
        title: Batch Unit
        type: string
      max_length: {default: 44, minimum: 2, title: Max Length, type: integer}
      optimiser:
        default: muon
        enum: [adam, muon]
        title: Optimiser
        type: string
      muon_rate: {default: 0.02, exclusiveMinimum: 0, title: Muon Rate, type: number}
      learning_rate: {default: 0.008, exclusiveMinimum: 0, title: Learning Rate, type: number}
      warmup_steps: {default: 30, minimum: 0, title: Warmup Steps, type: integer}
      decay:
        default: linear
        enum: [none, linear]
        title: Decay
        type: string
      adam_betas:
        default: [0.9, 0.98]
        items: {exclusiveMaximum: 1, minimum: 0, type: number}
        maxItems: 2
        minItems: 2
        title: Adam Betas
        type: array
      adam_epsilon: {default: 1.0e-09, exclusiveMinimum: 0, title: Adam Epsilon, type: number}
      clip_norm: {default: 1.0, exclusiveMinimum: 0, title: Clip Norm, type: number}
      clip_by:
        default: model
        enum: [model, tensor]
        title: Clip By
        type: string
      label_smoothing: {default: 0.1, exclusiveMaximum: 1, minimum: 0, title: Label Smoothing, type: number}
      precision:
        default: auto
        enum: [auto, float32, bfloat16, float16]
        title: Precision
        type: string
      cpu_kernels: {default: true, title: Cpu Kernels, type: boolean}
    title: PairTraining
    type: object
  PretrainedEntry:
    additionalProperties: false
    properties:
      model: {minLength: 1, title: Model, type: string}
      name:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Name
      prefix: {default: '', title: Prefix, type: string}
      languages:
        anyOf:
        - items: {type: string}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        title: Languages
      revision:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Revision
      precision:
        default: float32
        enum: [float32, bfloat16, float16]
        title: Precision
        type: string
      tokeniser:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Tokeniser
      tags:
        additionalProperties: {minLength: 1, type: string}
        default: {}
        title: Tags
        type: object
      sentences:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Sentences
      steps:
        additionalProperties:
          anyOf:
          - {type: string}
          - {$ref: '#/$defs/StepEntry'}
        default: {}
        title: Steps
        type: object
    required: [model]
    title: PretrainedEntry
    type: object
  ReferenceEntry:
    additionalProperties: false
    properties:
      source:
        default: treebank
        enum: [treebank, stanza, command]
        title: Source
        type: string
      path:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Path
      encoding:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Encoding
      parser:
        anyOf:
        - enum: [constituency, dependency]
          type: string
        - {type: 'null'}
        default: null
        title: Parser
      models:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Models
      command:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Command
      name:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Name
      kind:
        anyOf:
        - enum: [annotated, parsed, projected]
          type: string
        - {type: 'null'}
        default: null
        title: Kind
    title: ReferenceEntry
    type: object
  Selection:
    additionalProperties: false
    properties:
      sentences: {default: 100, minimum: 1, title: Sentences, type: integer}
      objective:
        anyOf:
        - enum: [precision, f1]
          type: string
        - {type: 'null'}
        default: null
        title: Objective
      max_heads:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Max Heads
      pretrained: {default: true, title: Pretrained, type: boolean}
    title: Selection
    type: object
  StepEntry:
    additionalProperties: false
    description: 'A checkpoint: another folder, or another revision of the same model.'
    properties:
      model:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Model
      revision:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Revision
    title: StepEntry
    type: object
  Subwords:
    additionalProperties: false
    properties:
      size:
        anyOf:
        - {minimum: 280, type: integer}
        - {type: 'null'}
        default: null
        title: Size
      target_size:
        anyOf:
        - {minimum: 280, type: integer}
        - {type: 'null'}
        default: null
        title: Target Size
      longest_piece:
        anyOf:
        - {le: 512, minimum: 1, type: integer}
        - {type: 'null'}
        default: 16
        title: Longest Piece
    title: Subwords
    type: object
  Training:
    additionalProperties: false
    properties:
      epochs: {default: 1.7, exclusiveMinimum: 0, title: Epochs, type: number}
      batch_size: {default: 1280, minimum: 1, title: Batch Size, type: integer}
      batch_unit:
        default: tokens
        enum: [sentences, tokens]
        title: Batch Unit
        type: string
      max_length: {default: 44, minimum: 2, title: Max Length, type: integer}
      optimiser:
        default: muon
        enum: [adam, muon]
        title: Optimiser
        type: string
      muon_rate: {default: 0.02, exclusiveMinimum: 0, title: Muon Rate, type: number}
      learning_rate: {default: 0.008, exclusiveMinimum: 0, title: Learning Rate, type: number}
      warmup_steps: {default: 30, minimum: 0, title: Warmup Steps, type: integer}
      decay:
        default: linear
        enum: [none, linear]
        title: Decay
        type: string
      adam_betas:
        default: [0.9, 0.98]
        items: {exclusiveMaximum: 1, minimum: 0, type: number}
        maxItems: 2
        minItems: 2
        title: Adam Betas
        type: array
      adam_epsilon: {default: 1.0e-09, exclusiveMinimum: 0, title: Adam Epsilon, type: number}
      clip_norm: {default: 1.0, exclusiveMinimum: 0, title: Clip Norm, type: number}
      clip_by:
        default: model
        enum: [model, tensor]
        title: Clip By
        type: string
      label_smoothing: {default: 0.1, exclusiveMaximum: 1, minimum: 0, title: Label Smoothing, type: number}
      precision:
        default: auto
        enum: [auto, float32, bfloat16, float16]
        title: Precision
        type: string
      cpu_kernels: {default: true, title: Cpu Kernels, type: boolean}
      pairs:
        additionalProperties: {$ref: '#/$defs/PairTraining'}
        default: {}
        title: Pairs
        type: object
    title: Training
    type: object
additionalProperties: false
description: The config of a run.
properties:
  name: {default: demo, title: Name, type: string}
  languages:
    default: [en, de, fr]
    items: {type: string}
    minItems: 1
    title: Languages
    type: array
  seed: {default: 1, maximum: 4294967295, minimum: 0, title: Seed, type: integer}
  device:
    default: auto
    enum: [auto, cpu, cuda, mps, spread]
    title: Device
    type: string
  references:
    additionalProperties:
      anyOf:
      - {$ref: '#/$defs/ReferenceEntry'}
      - {type: 'null'}
    default:
      en: {command: null, encoding: null, kind: null, models: null, name: null, parser: null, path: 'nltk:penn-sample',
        source: treebank}
      de: {command: null, encoding: null, kind: null, models: null, name: null, parser: null, path: 'nltk:universal-de',
        source: treebank}
      fr: {command: null, encoding: null, kind: null, models: null, name: null, parser: null, path: 'nltk:universal-fr',
        source: treebank}
    title: References
    type: object
  pretrained:
    default: []
    items:
      anyOf:
      - {type: string}
      - {$ref: '#/$defs/PretrainedEntry'}
    title: Pretrained
    type: array
  pools:
    additionalProperties:
      anyOf:
      - items: {minLength: 1, type: string}
        minItems: 2
        type: array
      - {type: 'null'}
    default: {}
    title: Pools
    type: object
  translators: {default: true, title: Translators, type: boolean}
  extra_seeds:
    default: []
    items: {maximum: 4294967295, minimum: 0, type: integer}
    title: Extra Seeds
    type: array
  snapshots:
    default: []
    items: {maximum: 99, minimum: 1, type: integer}
    title: Snapshots
    type: array
  checkpoint_minutes: {default: 15, exclusiveMinimum: 0, title: Checkpoint Minutes, type: number}
  corpus:
    $ref: '#/$defs/Corpus'
    default:
      source: comtrans
      archive: null
      files: []
      pivot: en
      encoding: utf-8
      tokenised: false
      truecase: false
      shuffle: true
      development: 1000
      evaluation: 1000
      max_training: null
  subwords:
    $ref: '#/$defs/Subwords'
    default: {size: null, target_size: null, longest_piece: 16}
  model:
    $ref: '#/$defs/Model'
    default: {encoder_layers: 2, decoder_layers: 1, heads: 8, width: 96, feed_forward: 192, dropout: 0.0,
      initial_weights: torch, attention_biases: true}
  training:
    $ref: '#/$defs/Training'
    default:
      epochs: 1.7
      batch_size: 1280
      batch_unit: tokens
      max_length: 44
      optimiser: muon
      muon_rate: 0.02
      learning_rate: 0.008
      warmup_steps: 30
      decay: linear
      adam_betas: [0.9, 0.98]
      adam_epsilon: 1.0e-09
      clip_norm: 1.0
      clip_by: model
      label_smoothing: 0.1
      precision: auto
      cpu_kernels: true
      pairs: {}
  extraction:
    $ref: '#/$defs/Extraction'
    default: {sentences: 1000, sample: false, max_length: 256, layer_means: false, strip_punctuation: false,
      sink: true, as_written: false, hardened: false}
  analysis:
    $ref: '#/$defs/Analysis'
    default:
      protocols: [paper, words, standard]
      methods: [balusters, distance, chart, vote, cohesion]
      controls: [random, mirrored]
  selection:
    $ref: '#/$defs/Selection'
    default: {sentences: 100, objective: null, max_heads: null, pretrained: true}
  fitting:
    $ref: '#/$defs/Fitting'
    default:
      protocols: [standard, dependency]
      sentences: 200
      curve: [5, 17, 50]
      translators: true
  figures:
    $ref: '#/$defs/Figures'
    default:
      method: cohesion
      protocol: standard
      sentences: [1]
      heads: []
      explorer_sentences: 20
  comparisons:
    default: []
    items:
      items: {minLength: 1, type: string}
      maxItems: 2
      minItems: 2
      type: array
    title: Comparisons
    type: array
  masking:
    $ref: '#/$defs/Masking'
    default:
      systems: []
      top: 8
      masks: [zero]
      pairs: {}
      limit: 1000
      random_sets: 20
      jobs: 4
      cuts: []
      arcs: {}
  downloads:
    $ref: '#/$defs/Downloads'
    default: {cache: null, nltk_url: 'https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora',
      conda_channel: conda-forge, europarl_url: 'http://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz',
      europarl_sha256: 0224c7c710c8a063dfd893b0cc0830202d61f4c75c17eb8e31836103d27d96e7}
  sweep:
    additionalProperties:
      anyOf:
      - {additionalProperties: true, type: object}
      - {type: 'null'}
    default: {}
    title: Sweep
    type: object
title: Config
type: object
