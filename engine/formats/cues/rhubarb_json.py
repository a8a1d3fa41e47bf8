"""Rhubarb Lip Sync's JSON."""

import json
from pathlib import Path

from ..common.clip import Clip
from .timing import hundredths


def write(clip: Clip, path: Path) -> None:
    cues = hundredths(clip)
    sound = clip.sound.name if clip.sound else ""
    content = {
        "metadata": {"soundFile": sound, "duration": cues[-1].stop / 100},
        "mouthCues": [{"start": cue.start / 100, "end": cue.stop / 100, "value": cue.drawing} for cue in cues],
    }
    path.write_text(json.dumps(content, indent=2) + "\n", newline="")
