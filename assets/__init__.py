"""Heads, trained weights, shaders, icons, a pronouncing dictionary and a sample line."""

from pathlib import Path

ASSETS = Path(__file__).parent
HEADS = {name: ASSETS / "heads" / f"{name}.glb" for name in ("default", "cropped", "silver", "bun")}
DEFAULT_HEAD = HEADS["default"]
SAMPLE_LINE = ASSETS / "sample.flac"
DICTIONARY = ASSETS / "dictionary" / "cmudict.gz"


def head_named(text: str) -> Path:
    """Return the file of the built-in head with this name, or else the text as a path."""
    return HEADS.get(text.lower(), Path(text))
