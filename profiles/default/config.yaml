# Snakemake applies this profile to every run, also beside one given with --profile.

# A job that was cut off is simply made again.
rerun-incomplete: true
scheduler: greedy
# Stamps tell of changed settings and code, and pass over comments. See docs/workflow.md.
rerun-triggers: [mtime, software-env]
# The Snakefile takes a lock that does not outlast a run that was killed.
nolock: true
# A result that was made again, and came out the same, reruns nothing in a later run.
max-checksum-file-size: 10MB
