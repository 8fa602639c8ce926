"""The attention dump, and the sources that fill it."""
