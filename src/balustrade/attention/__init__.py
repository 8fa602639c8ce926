"""Heads, and the sources of attention: dumps, arrays and pools."""
