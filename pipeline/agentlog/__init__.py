"""Finds, pairs, reads and writes `.agentlog` traces and their blobs."""
