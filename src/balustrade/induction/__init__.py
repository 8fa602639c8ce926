"""From attention to trees (Eq. 1 to 4), and the baselines."""
