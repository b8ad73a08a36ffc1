"""Finds visual drift in AI-agent traces."""
