"""Designed motion, laid over what the model sampled."""
