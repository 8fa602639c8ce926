"""Scores for trees (Eq. 5) and translations."""
