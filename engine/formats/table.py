"""The formats, and the module behind each.

A format's module is imported when it is first used, and consists of plain functions:

- `write(clip: Clip, path: Path) -> None` writes `path`, and any other files in or below its folder. That folder is
  a private one, whose contents move into place once everything is written.
- `estimate(clip: Clip) -> int`, where a file can be large, says about how many bytes `write` will write.
- `read(path: Path) -> Take`, where the row says `readable`.
- `body_clips(character: Character) -> list[str] | None`, where `body_clip` is an option, lists its choices. It gives
  None for a character whose file has another format. `body_motion(character, name, rate)` evaluates one.
- `earlier_frames(path: Path, options: ExportOptions) -> list[Path]`, where the row says `sequence`, lists the frames
  of earlier exports that this one replaces.

Where the row says `signed`, `write` puts `signature.PLACEHOLDER` in its file, if the format has room for it.
"""

import importlib
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from types import ModuleType

from ..errors import LipwrightError

TIMED = frozenset({"fps", "start", "end", "audio", "parts"})
NUMBERED = TIMED | {"start_frame"}
STAMPED = NUMBERED | {"drop_frame"}
SPATIAL = NUMBERED | {"unit", "up", "preset"}
KEYED = frozenset({"animation_only", "tolerance"})
LAYERED = frozenset({"tolerance", "keys", "body_clip"})
CUED = (TIMED - {"parts"}) | {"hold"}


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    extension: str
    module: str
    options: frozenset[str] = TIMED
    """The fields of `ExportOptions` that apply to it."""
    fps: Fraction = Fraction(30)
    unit: str = "m"
    declares_axes: bool = False
    """Whether the file tells its reader which way is up."""
    sequence: bool = False
    """Whether it is a file for each frame."""
    readable: bool = False
    signed: bool = False
    """Whether it is a 3D file or a video. Such a file gets a checksum, and is replaced only while it matches."""
    slow: bool = False
    """Whether it deforms or renders every frame."""

    def load(self) -> ModuleType:
        return importlib.import_module(f".{self.module}", __package__)


FORMATS = {
    row.name: row
    for row in (
        Format("fbx", "FBX", ".fbx", "fbx", SPATIAL | KEYED | LAYERED, unit="cm", declares_axes=True, signed=True),
        Format("obj", "OBJ sequence", ".obj", "obj", SPATIAL, sequence=True, signed=True, slow=True),
        Format("glb", "glTF binary", ".glb", "glb", TIMED | LAYERED, signed=True),
        Format("vrma", "VRM Animation", ".vrma", "glb.vrma", TIMED | {"tolerance"}, signed=True),
        Format("anim", "Unity animation clip", ".anim", "unity", TIMED | {"tolerance", "keys"}, signed=True),
        Format("usd", "USD", ".usd", "usd", SPATIAL | KEYED, declares_axes=True, signed=True),
        Format("usda", "USD text", ".usda", "usd", SPATIAL | KEYED, declares_axes=True, signed=True),
        Format("usdc", "USD binary", ".usdc", "usd", SPATIAL | KEYED, declares_axes=True, signed=True),
        Format("abc", "Alembic", ".abc", "alembic", SPATIAL, signed=True, slow=True),
        Format("pc2", "PC2 point cache", ".pc2", "pc2", SPATIAL, signed=True, slow=True),
        Format("mdd", "MDD point cache", ".mdd", "mdd", SPATIAL - {"start_frame"}, signed=True, slow=True),
        Format("mp4", "MP4 preview", ".mp4", "mp4", STAMPED | {"size"}, signed=True, slow=True),
        Format("json", "Audio2Face JSON", ".json", "audio2face", readable=True),
        Format("csv", "Live Link Face CSV", ".csv", "livelink", STAMPED, fps=Fraction(60), readable=True),
        Format("take", "Lipwright take", ".take", "take", TIMED - {"fps"}, readable=True),
        Format("tsv", "Rhubarb TSV", ".tsv", "cues.rhubarb_tsv", CUED - {"fps"}),
        Format("rhubarb-json", "Rhubarb JSON", ".json", "cues.rhubarb_json", CUED - {"fps"}),
        Format("dat", "Moho switch data", ".dat", "cues.moho", CUED | NUMBERED, fps=Fraction(24)),
    )
}
EXTENSIONS = frozenset(row.extension for row in FORMATS.values())
SIGNED_EXTENSIONS = frozenset(row.extension for row in FORMATS.values() if row.signed)
READABLE = {row.extension: row for row in FORMATS.values() if row.readable}


def format_of(path: Path, name: str | None = None) -> Format:
    """Return the format called `name`, or else the first with the extension of `path`."""
    for row in FORMATS.values():
        if row.name == name.lower() if name else row.extension == path.suffix.lower():
            return row
    problem = f"There is no format called '{name}'" if name else f"The extension of '{path.name}' names no format"
    raise LipwrightError(f"{problem}: the formats are {', '.join(FORMATS)}.")


def is_take(path: Path) -> bool:
    """Tell whether `read_take` reads files with this extension."""
    return path.suffix.lower() in READABLE
