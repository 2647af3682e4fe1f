"""The release. A clone that is not installed has no metadata to give it."""

__version__ = "1.1.0"
