# The libraries that the rules need. The balustrade package itself comes from this checkout.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch>=2.6,<3
  - numpy>=2,<3
  - numba>=0.61
  - h5py>=3.11,<4
  - pandas>=2.2,<4
  - tabulate>=0.9
  - sentencepiece>=0.2,<0.3
  - sacrebleu>=2.4,<3
  - sacremoses
  - conllu
  - tqdm>=4.66
