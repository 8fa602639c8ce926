"""Parsers whose weights are fitted: probes, and the parser that sees no trees."""
