"""Gathering the training split into a store, with all that other programs tell of it. What follows needs only torch."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.lib.format import open_memmap

from ...audio.recording import load_recording
from ...face.channels import SHAPES
from ...models.diffusion.motion import motion_to_weights
from ...models.frames import FRAME_RATE, HOP
from ...models.phones import PHONES
from ...progress import Progress
from ...system.files import replacing
from .dataset import ANNOTATIONS, RECORD, TICKS, UNKNOWN, at_ticks, ticks_of
from .ipa import spell, voice_for
from .labels import phones_of, tracks_of
from .music import Band
from .phones import ALIGNER_RATE
from .sources import Source
from .store import Entry, Store
from .synthetic import speak

NATIVE_ENGLISH = ("grid", "librispeech", "cremad")
"""The corpora that PocketSphinx aligns."""
TUNES, TUNE_SECONDS, SYNTHETIC_LINES = 400, 5, 300
QUIET, ROOM = 10**-2.8, 15
"""Frames this far (28 dB) below the loudest are trimmed from a clip's ends, except for a margin of this many."""

Clip = tuple[Entry, np.ndarray]


def prepare(sources: Sequence[Source], folder: Path, work: Path, soundfont: Path, progress: Progress) -> Store:
    """Open the store in `folder`, after writing it if there is none. `work` keeps each clip's alignment and track."""

    def clips() -> Iterator[Clip]:
        recordings = (recorded(source, work) for source in sorted(sources, key=group_of))
        for index, clip in enumerate(chain(recordings, synthesised(sources), tunes(soundfont))):
            progress("Preparing the audio", index / (len(sources) + SYNTHETIC_LINES + TUNES))
            yield clip

    store = Store.open(folder) if Store.exists(folder) else Store.write(folder, clips())
    if not (folder / ANNOTATIONS).exists():
        with replacing(folder / ANNOTATIONS) as draft:
            annotate(store, sources, open_memmap(draft, "w+", RECORD, (TICKS * len(store.sound),)), work, progress)
    return store


def annotate(store: Store, sources: Sequence[Source], records: np.ndarray, work: Path, progress: Progress) -> None:
    """Fill in the phones that PocketSphinx aligned, and the motion that was tracked."""
    records["phone"], records["probabilities"][:, PHONES.index("SIL")] = UNKNOWN, 1
    entries, to_motion = {entry.name: entry for entry in store.entries}, np.linalg.pinv(motion_to_weights())
    for source in sources:
        if source.corpus in NATIVE_ENGLISH and (phones := phones_of(source, work)):
            own, trimmed = records[ticks_of(entries[source.name])], TICKS * entries[source.name].trimmed
            own["phone"] = PHONES.index("SIL")
            for name, start, end in phones:
                first, stop = (max(round(time * ALIGNER_RATE) - trimmed, 0) for time in (start, end))
                own["phone"][first:stop], own["onset"][first : first + 1] = PHONES.index(name), True
    filmed = [source for source in sources if source.corpus == "grid"]
    for source, take in tracks_of(filmed, work, Fraction(FRAME_RATE), progress).items():
        entry = entries[source.name]
        weights = take.at((entry.trimmed + np.arange(entry.frames)) / FRAME_RATE)[:, : len(SHAPES)]
        records[ticks_of(entry)]["tracked"] = at_ticks(weights @ to_motion)


def group_of(source: Source) -> str:
    return source.speaker if source.corpus == "grid" else source.corpus


def recorded(source: Source, work: Path) -> Clip:
    samples = load_recording(source.path).samples
    power = samples[: len(samples) // HOP * HOP].reshape(-1, HOP).var(1)
    first, last = np.flatnonzero(power >= QUIET * power.max())[[0, -1]]
    first = max(int(first) - ROOM, 0)
    is_aligned = source.corpus in NATIVE_ENGLISH and phones_of(source, work)
    words = spell(source.text, source.language) if source.text and not is_aligned else ()
    entry = Entry(source.name, group_of(source), words, source.emotion, first)
    return entry, samples[first * HOP : (last + ROOM) * HOP]


def synthesised(sources: Sequence[Source]) -> Iterator[Clip]:
    random = np.random.default_rng(0)
    lines = [each for each in sources if each.corpus in ("librispeech", "languages") and voice_for(each.language)]
    for index, choice in enumerate(random.integers(len(lines), size=SYNTHETIC_LINES)):
        text, language = " ".join(str(lines[choice].text).split()[:12]), lines[choice].language
        entry = Entry(f"synthetic-{index}", "synthetic", spell(text, language))
        yield entry, speak(text, str(voice_for(language)), random)


def tunes(soundfont: Path) -> Iterator[Clip]:
    band = Band(soundfont)
    for index in range(TUNES):
        yield Entry(f"music-{index}", "music"), band.improvise(TUNE_SECONDS, np.random.default_rng(index))
