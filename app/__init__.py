"""Entry points: the commands and the window."""
