"""Gets reference trees from another parser."""
