"""Training the formant model."""
