"""Training and measuring the emotion classifier."""
