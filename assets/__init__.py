"""Heads, trained weights, shaders and a sample line."""

from pathlib import Path

ASSETS = Path(__file__).parent
DEFAULT_HEAD = ASSETS / "heads" / "default.glb"
SAMPLE_LINE = ASSETS / "sample.flac"
