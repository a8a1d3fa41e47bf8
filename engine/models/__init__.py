"""Speech to motion: the encoder, the denoiser and the sampler."""
