"""Reads treebanks, in each format."""
