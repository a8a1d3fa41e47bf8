"""Moho's switch data: a frame, counted from 1, and a Preston Blair name on each line."""

from pathlib import Path

from ..common.clip import Clip
from .timing import REST, mouth_cues

NAMES = {"A": "MBP", "B": "etc", "C": "E", "D": "AI", "E": "O", "F": "U", "G": "FV", "H": "L", "X": "rest"}


def write(clip: Clip, path: Path) -> None:
    cues = mouth_cues(clip, clip.rate, len(clip.frames))
    rows = [*((cue.start, cue.drawing) for cue in cues), (cues[-1].stop, REST)]
    first = max(clip.numbers[0], 1)
    keys = "".join(f"{first + start} {NAMES[drawing]}\n" for start, drawing in rows)
    path.write_text(f"MohoSwitch1\n{keys}", newline="")
