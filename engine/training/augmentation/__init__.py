"""Augmenting random excerpts of the training set with other voices, rooms and microphones."""
