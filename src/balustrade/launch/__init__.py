"""Starting the workflow: for the Snakefile, for `run` and `report`, and on SLURM."""
