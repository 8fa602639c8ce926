"""The kinds of fitted parser, by the names that files, tables and the config have."""

from typing import Literal

PROBE, NO_TREES = "probe", "no trees"
# What a probe reads.
ATTENTION, STATES, EMBEDDINGS = INPUTS = "attention", "states", "embeddings"
FittedProtocol = Literal["standard", "dependency"]
