"""Training and measuring the judge of emotion in a voice."""
