"""A photograph that talks, after FLAP (Mu and Liu, 2025): a warp carries the picture, and a diffusion model paints."""

from .subject import Portrait as Portrait
