"""What a job needs and whether it is up to date, known before it runs."""
