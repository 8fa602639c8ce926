"""What the Snakemake workflow needs: its config, its plan, and what surrounds each job."""
