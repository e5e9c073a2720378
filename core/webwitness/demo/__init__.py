"""The demo: a small site, three attempts at one task, and their rubric."""

import lazy_loader

# The names are in __init__.pyi. Each loads on first use, so that `--help` imports nothing heavy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
