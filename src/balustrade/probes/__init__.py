"""Parsers whose weights are fitted: probes, and the unsupervised parser."""
