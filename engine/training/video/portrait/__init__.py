"""Training and evaluating the portrait network."""
