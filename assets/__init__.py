"""Heads, trained weights, shaders and a sample line."""

from pathlib import Path

ASSETS = Path(__file__).parent
HEADS = {name: ASSETS / "heads" / f"{name}.glb" for name in ("default", "cropped", "silver", "bun")}
DEFAULT_HEAD = HEADS["default"]
SAMPLE_LINE = ASSETS / "sample.flac"


def head_named(text: str) -> Path:
    """The built-in head that a bare name stands for, or else the path that the text is."""
    return HEADS.get(text.lower(), Path(text))
