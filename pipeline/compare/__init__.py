"""Aligns the steps of paired traces and judges each pair."""
