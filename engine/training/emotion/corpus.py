"""The acted and the calm speech of a data folder."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...audio.recording import load_recording
from ...emotion.classifier import CLASSES
from ...emotion.phrases import TICK, phrases
from ...errors import LipwrightError
from ...progress import Progress
from ..corpus.sources import Source, find_sources

ACTED = {"cremad": "CREMA-D", "emodb": "EmoDB"}
CALM = -1
MARGIN = 45
"""The ticks of silence around a line of CREMA-D."""


class EmotionClip(NamedTuple):
    samples: np.ndarray
    corpus: str
    speaker: str
    emotion: int
    sentence: str


def corpora(data: Path) -> dict[str, list[Source]]:
    """Return the sources under the names cremad, emodb, voices, common_voice, librispeech and grid."""
    found = defaultdict[str, list[Source]](list)
    for source in find_sources(data):
        found["common_voice" if source.path.match("common_voice/*/*") else source.corpus].append(source)
    for name, title in ACTED.items():
        if not found[name]:
            raise LipwrightError(f"{data / name} has none of {title}'s lines (see docs/emotion-from-voice.md).")
    return found


def read_clips(sources: Sequence[Source], progress: Progress, each: int | None = None) -> list[EmotionClip]:
    """Load up to `each` clips of a speaker, or of a language where speakers are not known."""
    spoken = defaultdict(list)
    for source in sources:
        spoken[_speaker(source)].append(source)
    chosen = [source for own in spoken.values() for source in own[:: max(len(own) // (each or len(own)), 1)][:each]]
    clips: list[EmotionClip] = []
    for source in chosen:
        progress(f"Reading {source.corpus}", len(clips) / len(chosen))
        labels = _labels(source)
        clips.append(EmotionClip(load_recording(source.path).samples, source.corpus, _speaker(source), *labels))
    return clips


def as_lines(clip: EmotionClip) -> list[EmotionClip]:
    """Cut a clip into phrases, each padded with silence as an acted line is."""
    lines = []
    for phrase in phrases(clip.samples):
        sound = clip.samples[max(phrase.start - 3, 0) * TICK : (phrase.stop + 3) * TICK]
        fade = np.minimum(np.arange(len(sound), dtype=np.float32) / (3 * TICK), 1)
        lines.append(clip._replace(samples=np.pad(sound * fade * fade[::-1], MARGIN * TICK)))
    return lines


def _labels(source: Source) -> tuple[int, str]:
    """Return an acted line's index in `CLASSES`, and its sentence. Boredom has no expression, so it counts as calm."""
    sentence = source.path.stem.split("_")[1] if source.corpus == "cremad" else source.path.stem[2:5]
    return CLASSES.index(source.emotion) if source.emotion in CLASSES else CALM, sentence if source.emotion else ""


def _speaker(source: Source) -> str:
    return source.path.stem.split("-")[0] if source.path.match("voices/librispeech/*") else source.speaker
