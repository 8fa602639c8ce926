# snakemake --configfile config/paper.yaml --profile profiles/slurm
# All that depends on your cluster is under default-resources. See docs/workflow.md.

default-resources:
  # slurm_account: my-account
  slurm_partition: cpu
  # For the jobs that use a GPU. Remove this line if the cluster has none.
  gpu_partition: gpu
  # If your site wants --gres and not --gpus:
  # gpu_gres: "gpu:1"
  # The longest job allowed, in minutes. Training that needs more goes on in its next job.
  max_runtime: 1440

executor: slurm
jobs: 20
local-cores: 2
latency-wait: 60

# Here and not on the rules, where a job would also retry inside its own allocation.
retries: 10
keep-going: true
slurm-requeue: true
# With sacct, a run hangs on a cluster without accounting, or after a job was cancelled.
slurm-status-command: squeue

set-resources:
  train:
    # Time to save a checkpoint before the limit. USR1 would kill the job's own Snakemake.
    slurm_extra: "'--signal=TERM@60'"
