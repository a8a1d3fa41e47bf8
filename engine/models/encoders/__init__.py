"""From audio to features: loudness normalisation, front ends and audio encoders."""
