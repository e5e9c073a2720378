"""Asking a model: Anthropic's and OpenAI's SDKs, or a folder that someone answers by hand."""

import lazy_loader

# The names are in __init__.pyi. Each loads on first use, so that `--help` imports nothing heavy.
__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)

# Only these are public. The other names are for the recorder and the verifier.
__all__ = ["ModelSettings", "Price"]
