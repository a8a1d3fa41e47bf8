"""Scenes: the cast, its timeline and its voices, and importing them."""
