"""What the writer and the reader of a dump share. docs/formats.md describes the layout."""

import zlib
from typing import Any

import h5py
import numpy as np

FORMAT = "balustrade-attention"
VERSION = 3
# One of the row maxima that a small dump keeps.
MAXIMUM = np.dtype([("cell", "<u4"), ("peak", "<f4")])

_METADATA_CACHE_BYTES = 1 << 18


def checksum(index: int, content: Any) -> int:
    """Return the CRC-32 of a sentence's bytes. It starts from the sentence's number."""
    return zlib.crc32(content, index + 1)


def header_checksum(attributes: Any, sentences: int) -> int:
    values = [attributes[name] for name in ("layers", "heads", "hardened", "source")]
    return checksum(sentences, " ".join(map(str, values)).encode())


def limit_cache(file: h5py.File) -> None:
    """Stop HDF5 from keeping about 5 KB for each sentence that it has seen."""
    cache = file.id.get_mdc_config()
    cache.set_initial_size = True
    cache.min_size = cache.initial_size = cache.max_size = _METADATA_CACHE_BYTES
    file.id.set_mdc_config(cache)
