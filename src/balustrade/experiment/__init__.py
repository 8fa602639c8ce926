"""What the workflow needs around its stages: config checks, logs and code fingerprints."""
