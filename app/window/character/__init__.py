"""The project's character and its mapping."""
