"""Decoding, one scale, and the pieces that a screen is made of."""
