"""The acted and the calm speech of a data folder."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...audio.recording import load_recording
from ...emotion.phrases import TICK, phrases
from ...errors import LipwrightError
from ...progress import Progress
from ..corpus.sources import Source, Split, find_sources

ACTED = {"cremad": "CREMA-D", "emodb": "EmoDB"}
CALM = -1
CREMAD_LABELS = {"ANG": 0, "DIS": 1, "FEA": 2, "HAP": 3, "SAD": 4}
EMODB_LABELS = {"W": 0, "E": 1, "A": 2, "F": 3, "T": 4, "N": CALM, "L": CALM}
"""Places in `CLASSES`. Boredom has no face of its own, so it counts as calm."""
EMODB_SPLITS: dict[str, Split] = {"03": "test", "16": "test", "08": "validation"}
MARGIN = 45
"""The ticks of silence around a line of CREMA-D."""


class Clip(NamedTuple):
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
    found["emodb"] = list(_emodb(data / "emodb"))
    for name, title in ACTED.items():
        if not found[name]:
            raise LipwrightError(f"{data / name} has none of {title}'s lines (see docs/emotion-from-voice.md).")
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
        labels = _labels(source.corpus, source.path)
        clips.append(Clip(load_recording(source.path).samples, source.corpus, _speaker(source), *labels))
    return clips


def as_lines(clip: Clip) -> list[Clip]:
    """Each of its phrases, alone between silences as an acted line is."""
    lines = []
    for phrase in phrases(clip.samples):
        sound = clip.samples[max(phrase.start - 3, 0) * TICK : (phrase.stop + 3) * TICK]
        fade = np.minimum(np.arange(len(sound), dtype=np.float32) / (3 * TICK), 1)
        lines.append(clip._replace(samples=np.pad(sound * fade * fade[::-1], MARGIN * TICK)))
    return lines


def _emodb(folder: Path) -> Iterator[Source]:
    for path in sorted(folder.glob("[!.]*.opus")):
        actor = path.stem[:2]
        yield Source(path, "emodb", actor, EMODB_SPLITS.get(actor, "train"))  # type: ignore[arg-type]


def _labels(corpus: str, path: Path) -> tuple[int, str]:
    """Read the emotion and the sentence from an acted line's name."""
    try:
        if corpus == "cremad":
            _, sentence, emotion, *_ = path.stem.split("_")
            return CREMAD_LABELS[emotion], sentence
        return (EMODB_LABELS[path.stem[5]], path.stem[2:5]) if corpus == "emodb" else (CALM, "")
    except LookupError:
        raise LipwrightError(f"The name of {path} gives no emotion that the classifier knows.") from None


def _speaker(source: Source) -> str:
    return source.path.stem.split("-")[0] if source.path.match("voices/librispeech/*") else source.speaker
