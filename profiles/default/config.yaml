# Snakemake applies this profile to every run, also beside one given with --profile.

# A job that was cut off is simply made again.
rerun-incomplete: true
# Without `code`, which goes by a script's date. Each rule has a hash of its code in `params`.
rerun-triggers: [mtime, params, input, software-env]
scheduler: greedy
