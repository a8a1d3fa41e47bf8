"""The lines of a scene and their audio."""
