# The rules' environment for `snakemake --sdm conda`. The library is not in it: jobs import
# the one that planned the run.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - conllu>=6,<7
  - filelock>=3.13
  - fonttools>=4.50,<5
  - h5py>=3.11,<4
  - jinja2>=3.1,<4
  - langcodes>=3.5,<4
  - lazy-loader>=0.4
  - llvmlite>=0.44
  - markdown-it-py>=3
  - matplotlib-base>=3.9,<4
  - nltk>=3.9,<4
  - numba>=0.61
  - numpy>=2,<3
  - pandas>=2.2,<4
  - pillow>=10
  - platformdirs>=4
  - py-rattler>=0.22
  - pydantic>=2.10,<3
  - pyyaml>=6
  - requests>=2.32,<3
  - sacrebleu>=2.4,<3
  - scipy>=1.13,<2
  - tabulate>=0.9
  - tqdm>=4.66
  - xopen>=2,<3
  - pip
  - pip:
      # conda would choose torch's CPU build on a login node without a GPU.
      - torch==2.13.0
      # conda would install its own torch for this one.
      - accelerate>=1,<2
      # conda-forge's builds of these are older, and they decide the words and the trees.
      - sacremoses==0.2.0
      - sentencepiece==0.2.3
      - stanza==1.15.1
      - transformers==5.27.1
      # These go with transformers, or are not on conda-forge.
      - huggingface-hub>=1
      - safetensors>=0.4
      - svgling>=0.5,<0.6
variables:
  # pip's torch would load the system's C++ library, which can be too old for conda's numba and
  # scipy. Named without a folder, it is the environment's own.
  LD_PRELOAD: libstdc++.so.6
