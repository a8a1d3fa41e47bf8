"""Aligning a transcript's words, or an earlier recording, with the phones that the model detected."""
