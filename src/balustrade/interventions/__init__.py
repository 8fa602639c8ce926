"""Cuts attention along arcs, or masks heads, inside a model, and measures what it loses."""
