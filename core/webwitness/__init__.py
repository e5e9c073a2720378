"""Task lists, stored runs and observations: what the recorder and the verifier share."""

import lazy_loader

# The names are in __init__.pyi. Each loads on first use, so that `--help` imports nothing heavy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
