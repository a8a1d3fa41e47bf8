"""Performing a line and directing it: the model, takes, styles and sliders."""
