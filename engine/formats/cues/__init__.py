"""Mouth cues for 2D animation: which of nine drawings to show, and from when."""
