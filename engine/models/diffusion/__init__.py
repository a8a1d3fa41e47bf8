"""Self-Diffuser: an audio encoder, a denoiser, and the sampler that runs it."""
