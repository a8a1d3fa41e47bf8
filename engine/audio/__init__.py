"""Recordings: decoding them and mixing them down to the voice."""

SAMPLE_RATE = 16_000
"""The rate at which models listen."""
