"""The kinds of fitted parser, by the names that files, tables and the config have."""

from typing import Literal

PROBE, NO_TREES = "probe", "no trees"
FittedProtocol = Literal["standard", "dependency"]
