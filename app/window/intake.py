"""Telling what each opened or dropped path is for."""

from enum import Enum, auto
from pathlib import Path

from ...engine.progress import Progress


class Kind(Enum):
    AUDIO = auto()
    CHARACTER = auto()
    MAPPING = auto()
    BATCH = auto()


def sort_paths(paths: list[Path], progress: Progress) -> dict[Kind, list[Path]]:
    kinds: dict[Kind, list[Path]] = {}
    for path in paths:
        kinds.setdefault(_kind(path), []).append(path.absolute())
    return kinds


def _kind(path: Path) -> Kind:
    """Whatever is not known is taken for audio, which has many extensions and is judged by its content."""
    from ...engine.characters import EXTENSIONS

    if path.is_dir():
        return Kind.CHARACTER if any(file.suffix.lower() == ".obj" for file in path.iterdir()) else Kind.BATCH
    known = dict.fromkeys(EXTENSIONS, Kind.CHARACTER) | {".json": Kind.MAPPING, ".csv": Kind.BATCH}
    return known.get(path.suffix.lower(), Kind.AUDIO)
