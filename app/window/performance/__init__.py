"""Generating a line's takes and directing them: the model, takes, styles and sliders."""
