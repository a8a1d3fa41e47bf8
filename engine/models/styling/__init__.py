"""Styles beyond a model's own: those fitted to a performance, and blends."""
