"""What a study measures of each system: its rows of scores, its rivals and its verdict."""
