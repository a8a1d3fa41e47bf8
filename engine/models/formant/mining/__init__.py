"""Finding the usable ones among a formant model's emotional states, which were learned without names."""
