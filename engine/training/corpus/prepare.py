"""Gathering the sound of the training split, with synthetic speech and music, into a store."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from ...audio.recording import load_recording
from ...models.frames import HOP
from ...progress import Progress
from .ipa import voice_for
from .music import Band
from .sources import Source
from .store import Entry, Store
from .synthetic import speak

TUNES, TUNE_SECONDS, SYNTHETIC_LINES = 400, 5, 300
QUIET, ROOM = 10**-2.8, 15
"""Frames this far (28 dB) below the loudest are trimmed from a clip's ends, except for a margin of this many."""

Clip = tuple[Entry, np.ndarray]


def prepare(sources: Sequence[Source], folder: Path, soundfont: Path, progress: Progress) -> Store:
    """Open the store in `folder`, after writing it if there is none."""

    def clips() -> Iterator[Clip]:
        recordings = map(recorded, sorted(sources, key=group_of))
        for index, clip in enumerate(chain(recordings, synthesised(sources), tunes(soundfont))):
            progress("Preparing the audio", index / (len(sources) + SYNTHETIC_LINES + TUNES))
            yield clip

    return Store.open(folder) if Store.exists(folder) else Store.write(folder, clips())


def group_of(source: Source) -> str:
    return source.speaker if source.corpus == "grid" else source.corpus


def recorded(source: Source) -> Clip:
    samples = load_recording(source.path).samples
    power = samples[: len(samples) // HOP * HOP].reshape(-1, HOP).var(1)
    first, last = np.flatnonzero(power >= QUIET * power.max())[[0, -1]]
    first = max(int(first) - ROOM, 0)
    entry = Entry(source.name, group_of(source), source.language, source.text, source.emotion, first)
    return entry, samples[first * HOP : (last + ROOM) * HOP]


def synthesised(sources: Sequence[Source]) -> Iterator[Clip]:
    random = np.random.default_rng(0)
    lines = [each for each in sources if each.corpus in ("librispeech", "languages") and voice_for(each.language)]
    for index, choice in enumerate(random.integers(len(lines), size=SYNTHETIC_LINES)):
        text, language = " ".join(str(lines[choice].text).split()[:12]), lines[choice].language
        yield Entry(f"synthetic-{index}", "synthetic", language, text), speak(text, str(voice_for(language)), random)


def tunes(soundfont: Path) -> Iterator[Clip]:
    band = Band(soundfont)
    for index in range(TUNES):
        yield Entry(f"music-{index}", "music"), band.improvise(TUNE_SECONDS, np.random.default_rng(index))
