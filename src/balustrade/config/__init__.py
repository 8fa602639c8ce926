"""The config: its keys, their checks, and the systems that it asks for."""
