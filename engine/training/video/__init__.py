"""Training and measuring the dubbing and portrait networks."""
