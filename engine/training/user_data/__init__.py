"""Training and measuring on a folder of the user's own: videos, takes with their sound, or vertex sequences."""
