"""The acted and the calm speech of a data folder."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...audio.recording import load_recording
from ...errors import LipwrightError
from ...feeling.phrases import TICK, phrases
from ...progress import Progress
from ..corpus.sources import Source, find_sources

ACTED = ("ANG", "DIS", "FEA", "HAP", "SAD")
"""CREMA-D's names for the emotions that are heard, in their order."""
CALM = -1
MARGIN = 45
"""The ticks of silence around a line of CREMA-D."""


class Clip(NamedTuple):
    samples: np.ndarray
    speaker: str
    emotion: int
    sentence: str | None


def corpora(data: Path) -> dict[str, list[Source]]:
    """Under the names cremad, voices, common_voice, librispeech and grid."""
    found = defaultdict[str, list[Source]](list)
    for source in find_sources(data):
        found["common_voice" if source.path.match("common_voice/*/*") else source.corpus].append(source)
    if not found["cremad"]:
        raise LipwrightError(f"{data} has no acted lines in cremad/audio (see docs/emotion-from-voice.md).")
    return found


def read_clips(sources: Sequence[Source], progress: Progress, each: int | None = None) -> list[Clip]:
    """`each` is the most that are read of one speaker, or of one language where speakers are not known."""
    spoken = defaultdict(list)
    for source in sources:
        spoken[_speaker(source)].append(source)
    chosen = [source for own in spoken.values() for source in own[:: max(len(own) // (each or len(own)), 1)][:each]]
    clips: list[Clip] = []
    for source in chosen:
        progress(f"Reading {source.corpus}", len(clips) / len(chosen))
        emotion = ACTED.index(source.path.stem.split("_")[2]) if source.corpus == "cremad" else CALM
        clips.append(Clip(load_recording(source.path).samples, _speaker(source), emotion, source.text))
    return clips


def as_lines(clip: Clip) -> list[Clip]:
    """Each of its phrases, alone between silences as an acted line is."""
    lines = []
    for phrase in phrases(clip.samples):
        sound = clip.samples[max(phrase.start - 3, 0) * TICK : (phrase.stop + 3) * TICK]
        fade = np.minimum(np.arange(len(sound), dtype=np.float32) / (3 * TICK), 1)
        lines.append(clip._replace(samples=np.pad(sound * fade * fade[::-1], MARGIN * TICK)))
    return lines


def _speaker(source: Source) -> str:
    return source.path.stem.split("-")[0] if source.path.match("voices/librispeech/*") else source.speaker
