"""Kyro keeps a coding agent's sprint in the repository, and proves that done is done."""

__version__ = "0.1.0"
__all__ = ["__version__"]
