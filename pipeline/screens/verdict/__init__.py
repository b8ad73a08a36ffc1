"""Ignore rules, fingerprints and the level."""
