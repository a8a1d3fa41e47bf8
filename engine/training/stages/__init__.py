"""The two stages that train a shipped diffusion model, and the losses that every speech model shares."""
