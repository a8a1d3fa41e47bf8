"""Training the dubbing network, tuning it to one person, and measuring it."""
