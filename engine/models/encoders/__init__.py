"""From sound to features: levelling, and the encoders that the networks listen to."""
