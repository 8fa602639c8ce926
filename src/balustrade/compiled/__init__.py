"""What the numba kernels share: a cache on disk, and vector instructions."""
