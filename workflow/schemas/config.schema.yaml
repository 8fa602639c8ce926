# For editors. `make format` writes it from src/balustrade/pipeline/config.py.
$defs:
  Analysis:
    additionalProperties: false
    properties:
      protocols:
        description: The ways of scoring a tree, besides the paper's. Name your own as `module:name`.
        items: {type: string}
        title: Protocols
        type: array
      methods:
        description: The ways of turning attention into a tree, besides the paper's. Your own is `module:name`.
        items: {type: string}
        title: Methods
        type: array
      controls:
        default: [random, mirrored]
        description: 'What to score in place of a model''s attention: `random`, `uniform`, `mirrored`,
          `distance`.

          The paper''s method and the probes are always compared with `distance`, even if it is not

          here.'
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
        description: '`comtrans` is the demo''s, `europarl` is v7 (cs, de, en, es, fr), and `files` is
          your own.'
        enum: [comtrans, europarl, files]
        title: Source
        type: string
      archive:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: Your own copy of Europarl, packed or as a folder. By default it is downloaded.
        title: Archive
      files:
        default: []
        description: 'Sets of line-aligned files, as in `[{de: a.de, en: a.en}, {fr: b.fr, en: b.en}]`.'
        items:
          additionalProperties: {minLength: 1, type: string}
          minProperties: 2
          type: object
        title: Files
        type: array
      pivot: {default: en, description: The language that every set of `files` has. Its sentences join
          the sets., title: Pivot, type: string}
      encoding: {default: utf-8, description: The encoding of the `files`., minLength: 1, title: Encoding,
        type: string}
      tokenised: {default: false, description: Whether spaces already separate the words of the `files`.,
        title: Tokenised, type: boolean}
      truecase: {default: false, description: 'Give each sentence''s first word its usual case before
          BPE, as Moses does. A translator does

          the same to all that it reads. Trees keep their words, and translations their capitals.', title: Truecase,
        type: boolean}
      shuffle: {default: true, description: Shuffle the corpus before it is split., title: Shuffle, type: boolean}
      development: {default: 1000, description: 'The number of sentences, from the start, on which the
          development loss is measured.', minimum: 1, title: Development, type: integer}
      evaluation: {default: 1000, description: 'The number of sentences, from the end, on which BLEU is
          measured.', minimum: 1, title: Evaluation, type: integer}
      max_training:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        description: If set, train on at most this many sentences.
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
        description: Where downloads are kept. By default `$BALUSTRADE_CACHE`, or else the user's cache
          folder.
        title: Cache
      nltk_url: {default: 'https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora',
        description: Where the demo's corpus and treebanks are downloaded from., title: Nltk Url, type: string}
      conda_channel: {default: conda-forge, description: 'The channel with the package `nltk_data`, which
          is tried if that download fails.', minLength: 1, title: Conda Channel, type: string}
      europarl_url: {default: 'http://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz', description: Where
          Europarl's archive is downloaded from., title: Europarl Url, type: string}
      europarl_sha256: {default: 0224c7c710c8a063dfd893b0cc0830202d61f4c75c17eb8e31836103d27d96e7, description: The
          checksum that Europarl's archive must have., title: Europarl Sha256, type: string}
    title: Downloads
    type: object
  Extraction:
    additionalProperties: false
    properties:
      sentences: {default: 1000, description: 'The number of sentences to score in each language. A treebank
          with a `train` part gives

          `fitting.sentences` of them from that, and the rest from `test`, or else from `dev`.', minimum: 1,
        title: Sentences, type: integer}
      sample: {default: false, description: 'Draw the sentences at random, by `seed`, instead of taking
          the first ones.', title: Sample, type: boolean}
      max_length: {default: 256, description: 'A sentence is skipped if any model splits it into more
          subwords than this, with EOS.', minimum: 2, title: Max Length, type: integer}
      layer_means: {default: false, description: 'For the paper''s tables, add each layer''s mean as one
          more head, as the authors'' script

          does.', title: Layer Means, type: boolean}
      strip_punctuation: {default: false, description: Remove punctuation before a model reads a sentence.,
        title: Strip Punctuation, type: boolean}
      sink: {default: true, description: 'Give a causal model an attention sink: a token before the sentence,
          which is then dropped.', title: Sink, type: boolean}
      as_written: {default: false, description: 'Let pretrained models read the text''s own spacing, and
          not a space between all words.', title: As Written, type: boolean}
      states:
        default: pretrained
        description: 'Whose hidden states to store and probe beside the attention: those of the `pretrained`

          models, of `all` models, or of `none`. Each model with probes gets its embeddings anyway.'
        enum: [pretrained, all, none]
        title: States
        type: string
      hardened: {default: false, description: 'Store only the largest weight in each row of attention,
          for small dumps. Only the paper''s

          method and protocol are then scored, with no controls, probes, head patterns or explorers.',
        title: Hardened, type: boolean}
    title: Extraction
    type: object
  Figures:
    additionalProperties: false
    properties:
      method: {description: 'A second method, besides the paper''s, for the head maps, the layer tables
          and the trees.', title: Method, type: string}
      protocol: {description: The protocol under which that method is scored. It must score phrases.,
        title: Protocol, type: string}
      sentences:
        default: [1]
        description: The sentences to draw, counted from 1 among those that are scored.
        items: {minimum: 1, type: integer}
        title: Sentences
        type: array
      heads:
        default: []
        description: The heads to draw as heatmaps, such as `L1H2`. By default, those that were selected
          first.
        items: {type: string}
        title: Heads
        type: array
      explorer_sentences: {default: 20, description: The number of sentences in each interactive explorer.,
        minimum: 1, title: Explorer Sentences, type: integer}
    title: Figures
    type: object
  Fitting:
    additionalProperties: false
    properties:
      protocols:
        default: [standard, dependency]
        description: 'The protocols under which probes are fitted. `dependency` needs a reference with
          arcs, and

          `[]` fits no probes.'
        items:
          enum: [standard, dependency]
          type: string
        title: Protocols
        type: array
      sentences: {default: 200, description: 'Probes are fitted on this many sentences, but on at most
          half, and scored on the others.', minimum: 1, title: Sentences, type: integer}
      curve:
        default: [5, 17, 50]
        description: Smaller numbers of sentences on which probes are also fitted, for a learning curve.
        items: {minimum: 1, type: integer}
        title: Curve
        type: array
      translators: {default: true, description: 'With `false`, translators get no probes, no context-free
          twins and no verdicts.', title: Translators, type: boolean}
    title: Fitting
    type: object
  MaskedSystem:
    additionalProperties: false
    description: A system, and which of its heads are masked.
    properties:
      name: {description: 'The system''s name, such as `en-de` or `roberta-base`.', minLength: 1, title: Name,
        type: string}
      heads:
        default: []
        description: The heads to mask, such as `L3H2`. By default, the `top` heads that were selected
          first.
        items: {type: string}
        title: Heads
        type: array
      parser:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: The file of a fitted parser, whose `top` strongest heads are masked instead.
        title: Parser
    required: [name]
    title: MaskedSystem
    type: object
  Masking:
    additionalProperties: false
    properties:
      systems:
        default: []
        description: 'The systems whose heads are masked, as in `[en-de, {name: roberta-base, heads: [L3H2]}]`.'
        items:
          anyOf:
          - {type: string}
          - {$ref: '#/$defs/MaskedSystem'}
        title: Systems
        type: array
      top: {default: 8, description: The number of heads to mask in a system that does not list its `heads`.,
        minimum: 1, title: Top, type: integer}
      masks:
        default: [zero]
        description: 'How a head is masked: `zero` removes its output, and `uniform` evens out its attention.'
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
        description: 'Minimal pairs on which to test the pretrained models, as in `{en: blimp/data}`.'
        title: Pairs
        type: object
      limit: {default: 1000, description: The most sentences or pairs that a test reads., minimum: 1,
        title: Limit, type: integer}
      random_sets: {default: 20, description: The number of random sets of heads with which the masked
          ones are compared., minimum: 0, title: Random Sets, type: integer}
      jobs: {default: 4, description: The number of jobs into which each test is split., minimum: 1, title: Jobs,
        type: integer}
      cuts:
        default: []
        description: The pretrained models whose attention is cut along the reference's dependency arcs.
        items: {minLength: 1, type: string}
        title: Cuts
        type: array
      arcs:
        additionalProperties:
          anyOf:
          - {minLength: 1, type: string}
          - {type: 'null'}
        default: {}
        description: 'A treebank for the cuts, if a language''s reference has no arcs, as in `{en: en.conllu}`.'
        title: Arcs
        type: object
    title: Masking
    type: object
  Model:
    additionalProperties: false
    properties:
      encoder_layers: {default: 2, description: The number of layers in the encoder., minimum: 1, title: Encoder
          Layers, type: integer}
      decoder_layers: {default: 1, description: The number of layers in the decoder., minimum: 1, title: Decoder
          Layers, type: integer}
      heads: {default: 8, description: The number of attention heads in a layer. It must divide `width`.,
        minimum: 1, title: Heads, type: integer}
      width: {default: 96, description: The size of the embeddings and the hidden states., minimum: 1,
        title: Width, type: integer}
      feed_forward: {default: 192, description: The inner size of each feed-forward block., minimum: 1,
        title: Feed Forward, type: integer}
      dropout: {default: 0.0, description: 'The probability of dropping a unit, in attention too.', exclusiveMaximum: 1,
        minimum: 0, title: Dropout, type: number}
      initial_weights:
        default: torch
        description: '`torch` is PyTorch''s initialisation. `neural-monkey` is the paper''s, with tiny
          embeddings.'
        enum: [torch, neural-monkey]
        title: Initial Weights
        type: string
      attention_biases: {default: true, description: Whether the projections of attention's queries and
          output have biases., title: Attention Biases, type: boolean}
    title: Model
    type: object
  PairTraining:
    additionalProperties: false
    properties:
      epochs: {default: 1.7, description: The number of passes over the training set. It may be a fraction.,
        exclusiveMinimum: 0, title: Epochs, type: number}
      batch_size: {default: 1280, description: 'The size of a batch, in the `batch_unit`.', minimum: 1,
        title: Batch Size, type: integer}
      batch_unit:
        default: tokens
        description: '`sentences`, or `tokens` of the longer side, with padding.'
        enum: [sentences, tokens]
        title: Batch Unit
        type: string
      max_length: {default: 44, description: Sentence pairs with more subwords than this on either side
          are skipped., minimum: 2, title: Max Length, type: integer}
      optimiser:
        default: muon
        description: '`muon` trains the layers'' matrices with Muon and the rest with Adam. `adam` is
          Adam alone.'
        enum: [adam, muon]
        title: Optimiser
        type: string
      muon_rate: {default: 0.02, description: Muon's peak learning rate. Lower it for a larger model.,
        exclusiveMinimum: 0, title: Muon Rate, type: number}
      learning_rate: {default: 0.008, description: Adam's peak learning rate., exclusiveMinimum: 0, title: Learning
          Rate, type: number}
      warmup_steps: {default: 30, description: The number of steps over which the learning rates rise
          linearly to their peaks., minimum: 0, title: Warmup Steps, type: integer}
      decay:
        default: linear
        description: After the warm-up, the rates fall to zero (`linear`) or stay at their peaks (`none`).
        enum: [none, linear]
        title: Decay
        type: string
      adam_betas:
        default: [0.9, 0.98]
        description: The decay rates of Adam's two moving averages.
        items: {exclusiveMaximum: 1, minimum: 0, type: number}
        maxItems: 2
        minItems: 2
        title: Adam Betas
        type: array
      adam_epsilon: {default: 1.0e-09, description: The small number that Adam adds to its denominator.,
        exclusiveMinimum: 0, title: Adam Epsilon, type: number}
      clip_norm: {default: 1.0, description: A gradient with a larger norm is scaled down to this one.,
        exclusiveMinimum: 0, title: Clip Norm, type: number}
      clip_by:
        default: model
        description: '`model` clips the norm of the whole gradient, and `tensor` that of each tensor''s
          gradient.'
        enum: [model, tensor]
        title: Clip By
        type: string
      label_smoothing: {default: 0.1, description: The share of each target's probability that is given
          to the whole vocabulary instead., exclusiveMaximum: 1, minimum: 0, title: Label Smoothing, type: number}
      precision:
        default: auto
        description: '`float32`, `bfloat16` or `float16`. `auto` takes 16 bits on a GPU, or with AVX-512
          BF16.'
        enum: [auto, float32, bfloat16, float16]
        title: Precision
        type: string
      cpu_kernels: {default: true, description: 'Use balustrade''s compiled kernels on a CPU. `false`
          uses plain PyTorch, which is slower.', title: Cpu Kernels, type: boolean}
    title: PairTraining
    type: object
  PretrainedEntry:
    additionalProperties: false
    properties:
      model: {description: 'The model''s name on the Hugging Face hub, or its folder.', minLength: 1,
        title: Model, type: string}
      name:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: What the tables call it. Two revisions of one model each need a name.
        title: Name
      prefix: {default: '', description: 'Text that the model reads before each sentence, such as T5''s
          task prefix.', title: Prefix, type: string}
      languages:
        anyOf:
        - items: {type: string}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        description: The languages that it reads. By default, all of `languages`.
        title: Languages
      revision:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: A branch, tag or commit on the hub.
        title: Revision
      precision:
        default: float32
        description: The type in which its weights are loaded.
        enum: [float32, bfloat16, float16]
        title: Precision
        type: string
      tokeniser:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: The name or folder of a tokeniser, for a model that has none of its own.
        title: Tokeniser
      tags:
        additionalProperties: {minLength: 1, type: string}
        default: {}
        description: 'Language tags for NLLB, M2M100 and mBART, as in `{zh: zho_Hant}`, if a code is not
          enough.'
        title: Tags
        type: object
      sentences:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        description: If set, the model reads only this many of each language's sentences, from the start.
        title: Sentences
      steps:
        additionalProperties:
          anyOf:
          - {type: string}
          - {$ref: '#/$defs/StepEntry'}
        default: {}
        description: 'Checkpoints of its training, as in `{step-500: run/checkpoint-500, step-900: {revision:

          step900}}`. Each gets a probe, for `series.tsv`. The untrained model is made from the first.'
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
        description: 'Where the trees come from: a `treebank`, the parser `stanza`, or a `command` of
          yours.'
        enum: [treebank, stanza, command]
        title: Source
        type: string
      path:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: 'The treebank: a file, a folder or a glob, in brackets, CoNLL or TIGER-XML. These
          are

          downloaded: `nltk:penn-sample`, `nltk:penn-arcs`, `nltk:universal-de`, `nltk:universal-fr`.'
        title: Path
      encoding:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: The treebank's encoding, if it is not UTF-8.
        title: Encoding
      parser:
        anyOf:
        - enum: [constituency, dependency]
          type: string
        - {type: 'null'}
        default: null
        description: 'Which of Stanza''s parsers to run. By default, English and German get `constituency`,
          and

          other languages get `dependency`.'
        title: Parser
      models:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: A folder of Stanza's models, with their `resources.json`. By default they are downloaded.
        title: Models
      command:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: 'The shell command that parses the evaluation set, for `source: command`.'
        title: Command
      name:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: What the tables call these trees.
        title: Name
      kind:
        anyOf:
        - enum: [annotated, parsed, projected]
          type: string
        - {type: 'null'}
        default: null
        description: 'What the tables say of the trees'' origin: `annotated`, `parsed` or `projected`.'
        title: Kind
    title: ReferenceEntry
    type: object
  Selection:
    additionalProperties: false
    properties:
      sentences: {default: 100, description: 'Heads are selected on this many sentences from the start,
          and scored on the others.', minimum: 1, title: Sentences, type: integer}
      objective:
        anyOf:
        - enum: [precision, f1]
          type: string
        - {type: 'null'}
        default: null
        description: What the selection maximises. By default `f1` under `standard`, and else `precision`.
        title: Objective
      max_heads:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        description: If set, select at most this many heads.
        title: Max Heads
      pretrained: {default: true, description: 'With `false`, a pretrained model gets no head selection,
          no figures of its own, and no rows

          in Tables 2 to 4.', title: Pretrained, type: boolean}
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
        description: The checkpoint's folder, or its name on the hub. By default, the model's own.
        title: Model
      revision:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: The checkpoint's branch, tag or commit on the hub.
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
        description: 'The size of the one vocabulary for all languages, with its 256 bytes and 5 special
          pieces. It

          should split few words, or trees earn most of their score by keeping each word''s pieces

          together. By default it is 40,000, or as many as a small corpus can give.'
        title: Size
      target_size:
        anyOf:
        - {minimum: 280, type: integer}
        - {type: 'null'}
        default: null
        description: 'The size of a smaller vocabulary for each decoder, which makes a large `size` cheap.
          By

          default there is none if you set `size`, and it is 1,000 if you do not.'
        title: Target Size
      longest_piece:
        anyOf:
        - {le: 512, minimum: 1, type: integer}
        - {type: 'null'}
        default: 16
        description: The most characters in a subword, or `null` for no limit.
        title: Longest Piece
    title: Subwords
    type: object
  Training:
    additionalProperties: false
    properties:
      epochs: {default: 1.7, description: The number of passes over the training set. It may be a fraction.,
        exclusiveMinimum: 0, title: Epochs, type: number}
      batch_size: {default: 1280, description: 'The size of a batch, in the `batch_unit`.', minimum: 1,
        title: Batch Size, type: integer}
      batch_unit:
        default: tokens
        description: '`sentences`, or `tokens` of the longer side, with padding.'
        enum: [sentences, tokens]
        title: Batch Unit
        type: string
      max_length: {default: 44, description: Sentence pairs with more subwords than this on either side
          are skipped., minimum: 2, title: Max Length, type: integer}
      optimiser:
        default: muon
        description: '`muon` trains the layers'' matrices with Muon and the rest with Adam. `adam` is
          Adam alone.'
        enum: [adam, muon]
        title: Optimiser
        type: string
      muon_rate: {default: 0.02, description: Muon's peak learning rate. Lower it for a larger model.,
        exclusiveMinimum: 0, title: Muon Rate, type: number}
      learning_rate: {default: 0.008, description: Adam's peak learning rate., exclusiveMinimum: 0, title: Learning
          Rate, type: number}
      warmup_steps: {default: 30, description: The number of steps over which the learning rates rise
          linearly to their peaks., minimum: 0, title: Warmup Steps, type: integer}
      decay:
        default: linear
        description: After the warm-up, the rates fall to zero (`linear`) or stay at their peaks (`none`).
        enum: [none, linear]
        title: Decay
        type: string
      adam_betas:
        default: [0.9, 0.98]
        description: The decay rates of Adam's two moving averages.
        items: {exclusiveMaximum: 1, minimum: 0, type: number}
        maxItems: 2
        minItems: 2
        title: Adam Betas
        type: array
      adam_epsilon: {default: 1.0e-09, description: The small number that Adam adds to its denominator.,
        exclusiveMinimum: 0, title: Adam Epsilon, type: number}
      clip_norm: {default: 1.0, description: A gradient with a larger norm is scaled down to this one.,
        exclusiveMinimum: 0, title: Clip Norm, type: number}
      clip_by:
        default: model
        description: '`model` clips the norm of the whole gradient, and `tensor` that of each tensor''s
          gradient.'
        enum: [model, tensor]
        title: Clip By
        type: string
      label_smoothing: {default: 0.1, description: The share of each target's probability that is given
          to the whole vocabulary instead., exclusiveMaximum: 1, minimum: 0, title: Label Smoothing, type: number}
      precision:
        default: auto
        description: '`float32`, `bfloat16` or `float16`. `auto` takes 16 bits on a GPU, or with AVX-512
          BF16.'
        enum: [auto, float32, bfloat16, float16]
        title: Precision
        type: string
      cpu_kernels: {default: true, description: 'Use balustrade''s compiled kernels on a CPU. `false`
          uses plain PyTorch, which is slower.', title: Cpu Kernels, type: boolean}
      pairs:
        additionalProperties: {$ref: '#/$defs/PairTraining'}
        default: {}
        description: 'Other values of these keys for single pairs, as in `{en-de: {epochs: 20}}`.'
        title: Pairs
        type: object
    title: Training
    type: object
additionalProperties: false
description: The config of a run.
properties:
  name: {default: demo, description: The name of the experiment. Its results go to `results/NAME/`., title: Name,
    type: string}
  languages:
    default: [en, de, fr]
    description: The codes of the languages. Put Norwegian's "no" in quotes, or YAML reads it as false.
    items: {type: string}
    minItems: 1
    title: Languages
    type: array
  seed: {default: 1, description: 'The seed for shuffling the corpus, the initial weights, the batches
      and dropout.', maximum: 4294967295, minimum: 0, title: Seed, type: integer}
  device:
    default: auto
    description: 'Where models run: `cpu`, `cuda`, `mps`, or `auto` for a GPU if one works. `spread` lets
      a

      large pretrained model fill all GPUs, then the main memory, then the disk.'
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
    description: 'The trees to score against, for each language, or `null` for a language that has none.
      Inside

      an entry, `null` takes back a value from an earlier file.'
    title: References
    type: object
  pretrained:
    default: []
    description: 'Hugging Face models to study, as in `[roberta-base, {model: my/folder, languages: [de]}]`.'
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
    description: 'Pretrained models whose heads are pooled, as in `{both: [roberta-base, xlm-roberta-base]}`.

      They need the same `sentences`, and a pool is not scored under the protocol `paper`.'
    title: Pools
    type: object
  translators: {default: true, description: Train a translator for each ordered pair of `languages`.,
    title: Translators, type: boolean}
  extra_seeds:
    default: []
    description: Train each translator again with these seeds, on the same split of the corpus.
    items: {maximum: 4294967295, minimum: 0, type: integer}
    title: Extra Seeds
    type: array
  snapshots:
    default: []
    description: Also score each translator after these percentages of its training.
    items: {maximum: 99, minimum: 1, type: integer}
    title: Snapshots
    type: array
  checkpoint_minutes: {default: 15, description: The minutes between two checkpoints of a training., exclusiveMinimum: 0,
    title: Checkpoint Minutes, type: number}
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
    description: The parallel text on which the translators are trained.
  subwords:
    $ref: '#/$defs/Subwords'
    default: {size: null, target_size: null, longest_piece: 16}
    description: The translators' BPE vocabularies.
  model:
    $ref: '#/$defs/Model'
    default: {encoder_layers: 2, decoder_layers: 1, heads: 8, width: 96, feed_forward: 192, dropout: 0.0,
      initial_weights: torch, attention_biases: true}
    description: The translators' Transformer.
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
    description: How the translators are trained.
  extraction:
    $ref: '#/$defs/Extraction'
    default: {sentences: 1000, sample: false, max_length: 256, layer_means: false, strip_punctuation: false,
      sink: true, as_written: false, states: pretrained, hardened: false}
    description: Which sentences the models read, and how their attention is stored.
  analysis:
    $ref: '#/$defs/Analysis'
    default:
      protocols: [paper, words, standard]
      methods: [balusters, distance, chart, vote, cohesion]
      controls: [random, mirrored]
    description: What is scored with all heads.
  selection:
    $ref: '#/$defs/Selection'
    default: {sentences: 100, objective: null, max_heads: null, pretrained: true}
    description: The greedy search for the heads that give the best trees.
  fitting:
    $ref: '#/$defs/Fitting'
    default:
      protocols: [standard, dependency]
      sentences: 200
      curve: [5, 17, 50]
      translators: true
    description: 'The probes: parsers that are fitted to a model''s attention.'
  figures:
    $ref: '#/$defs/Figures'
    default:
      method: cohesion
      protocol: standard
      sentences: [1]
      heads: []
      explorer_sentences: 20
    description: What the figures and the explorers show.
  comparisons:
    default: []
    description: 'Pairs of systems whose difference is tested, as in `[[en-de, rand.init]]`. Their probes
      are

      fitted on `fitting.sentences` trees at a time.'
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
    description: 'Tests of whether a model needs the heads that give its trees, and whether it uses the

      arcs.'
  downloads:
    $ref: '#/$defs/Downloads'
    default: {cache: null, nltk_url: 'https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora',
      conda_channel: conda-forge, europarl_url: 'http://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz',
      europarl_sha256: 0224c7c710c8a063dfd893b0cc0830202d61f4c75c17eb8e31836103d27d96e7}
    description: Where data come from, and where they are kept.
  sweep:
    additionalProperties:
      anyOf:
      - {additionalProperties: true, type: object}
      - {type: 'null'}
    default: {}
    description: 'Variants to compare, as in `{large: {subwords: {size: 16000}}}`. Each is laid over the
      rest

      of the config, and may change any key but `name` and `sweep`. `null` takes a variant back.'
    title: Sweep
    type: object
title: Config
type: object
