"""What the shipped diffusion models are taught, and the losses that every speech model shares."""
