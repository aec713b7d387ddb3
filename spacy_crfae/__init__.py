"""A CRF entity recogniser for spaCy. Only the names in `__all__` are public."""

__version__ = "0.1.0"
