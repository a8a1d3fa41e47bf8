"""Recordings: decoding them and preparing them for a model."""
