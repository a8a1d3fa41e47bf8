"""Emotion heard in a voice, as keys. It needs neither torch nor a lip model."""
