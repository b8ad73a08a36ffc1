"""Turns other tools' results into traces, one file a format."""
