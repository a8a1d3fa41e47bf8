"""Self-Diffuser: a listener, a denoiser, and the sampler that runs it."""
