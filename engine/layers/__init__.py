"""Designed motion, laid over what the model sampled.

Whatever is random or looks around in time is worked out once, in `generation`, and kept as a `Generated`.
A `Performance` then directs each frame on its own, so any window of time costs only its own frames.
"""
