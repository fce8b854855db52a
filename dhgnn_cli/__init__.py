"""Learning on directed, heterophilic graphs."""

__version__ = "0.1.1"
