"""Constituency trees from a Transformer encoder's attention, after Mareček and Rosa (2019).

`__init__.pyi` lists the public names. Each loads on first use, so importing the package is quick.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
