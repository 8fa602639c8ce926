# For https://snakemake.github.io/snakemake-workflow-catalog

usage:
  mandatory-flags:
    desc: >-
      Install this repository with pip into Snakemake's own environment first, since the rules
      import its library. With these flags, the workflow's own stamps decide what runs again.
    flags: --rerun-triggers mtime software-env
  software-stack-deployment:
    conda: true
  report: true
