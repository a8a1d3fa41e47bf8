"""Exports, batches, dubs and portraits."""
