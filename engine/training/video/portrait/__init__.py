"""Training the portrait painter, and measuring it."""
