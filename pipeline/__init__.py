"""Finds visual drift in AI-agent traces."""

__version__ = "0.1.0"
