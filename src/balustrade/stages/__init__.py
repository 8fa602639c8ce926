"""Each rule's inputs and settings, as a function of its wildcards."""
