"""Filmed performances to takes."""
