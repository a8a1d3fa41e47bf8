"""Rhubarb Lip Sync's TSV: a time and a letter on each line, ending at rest."""

from pathlib import Path

from ..common.clip import Clip
from .timing import REST, hundredths


def write(clip: Clip, path: Path) -> None:
    cues = hundredths(clip)
    rows = [*((cue.start, cue.drawing) for cue in cues), (cues[-1].stop, REST)]
    path.write_text("".join(f"{start / 100:.2f}\t{drawing}\n" for start, drawing in rows), newline="")
