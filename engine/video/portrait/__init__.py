"""Animating a photograph, after FLAP (Mu and Liu, 2025): a warp moves it, and a diffusion model refines that."""

from .subject import Portrait as Portrait
