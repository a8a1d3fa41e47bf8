"""Detecting emotion in a voice, and keying it. It needs neither torch nor a speech model."""
