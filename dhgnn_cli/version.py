"""The release, apart from `__init__`, which imports the API that records it."""

__version__ = "0.3.1"
