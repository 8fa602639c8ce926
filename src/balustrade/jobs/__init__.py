"""What the rules' scripts call: a job's log and record, and its files as objects."""
