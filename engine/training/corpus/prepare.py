"""Making the training set: one small folder that holds all that fitting needs, and nothing of a held-out split."""

import json
import shutil
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from safetensors.numpy import save

from ...audio import SAMPLE_RATE
from ...audio.recording import load_recording
from ...errors import LipwrightError
from ...face.channels import SHAPES
from ...files import replacing
from ...models.diffusion.network import motion_to_weights
from ...progress import Progress
from .labels import phones_of, tracks_of
from .music import Band
from .phones import ALIGNER_RATE, Phone, align
from .sources import SUBJECTS, Source, find_sources
from .synthetic import LANGUAGES, nonsense, speak

TUNES, TUNE_SECONDS = 400, 5
SYNTHETIC_LINES, NONSENSE_LINES = 200, 400


class Clip(NamedTuple):
    name: str
    group: str
    sound: Path | np.ndarray
    phones: Sequence[Phone] = ()


def prepare(data: Path, work: Path, corpus: Path, soundfont: Path, progress: Progress) -> None:
    if not soundfont.is_file():
        raise LipwrightError(f"Training needs a General MIDI SoundFont, and {soundfont} does not exist.")
    sources = [source for source in find_sources(data) if source.split == "train"]
    tracks = tracks_of(
        [source for source in sources if source.corpus == "grid"], work, Fraction(ALIGNER_RATE), progress
    )
    to_motion = np.linalg.pinv(motion_to_weights())
    motion = {source.name: (take[SHAPES] @ to_motion).astype(np.float16) for source, take in tracks.items()}
    listed: list[dict[str, object]] = []
    for clip in chain(synthesised(sources), tunes(soundfont), recorded(sources, work)):
        progress("Gathering sound", len(listed) / (len(sources) + SYNTHETIC_LINES + NONSENSE_LINES + TUNES))
        store(clip.sound, corpus / f"{clip.name}.opus")
        listed.append({"name": clip.name, "group": clip.group, "phones": clip.phones})
    (corpus / "motion.safetensors").write_bytes(save(motion))
    with replacing(corpus / "clips.json") as draft:
        draft.write_text(json.dumps(listed))


def recorded(sources: Sequence[Source], work: Path) -> Iterator[Clip]:
    for source in sources:
        if phones := phones_of(source, work):
            yield Clip(
                source.name, source.speaker if source.speaker in SUBJECTS else source.corpus, source.path, phones
            )
        else:
            yield Clip(source.name, "languages" if source.path.match("common_voice/*/*") else "unaligned", source.path)


def synthesised(sources: Sequence[Source]) -> Iterator[Clip]:
    random = np.random.default_rng(0)
    texts = [source.text for source in sources if source.corpus == "librispeech" and source.text]
    for index, text in enumerate(random.choice(texts, SYNTHETIC_LINES)):
        words = " ".join(text.split()[:12])
        samples = speak(words, random.choice(["en-us", "en-gb"]), random)
        if phones := align(samples, words):
            yield Clip(f"synthetic-{index}", "synthetic", samples, phones)
    for index, language in enumerate(random.choice(LANGUAGES, NONSENSE_LINES)):
        yield Clip(f"nonsense-{index}", "nonsense", speak(nonsense(language, random), language, random))


def tunes(soundfont: Path) -> Iterator[Clip]:
    band = Band(soundfont)
    for index in range(TUNES):
        yield Clip(f"music-{index}", "music", band.improvise(TUNE_SECONDS, np.random.default_rng(index)))


def store(sound: Path | np.ndarray, path: Path) -> None:
    if path.exists():
        return
    with replacing(path) as draft:
        if isinstance(sound, Path) and sound.suffix == ".opus":
            shutil.copyfile(sound, draft)
        else:
            samples = load_recording(sound).samples if isinstance(sound, Path) else sound
            soundfile.write(
                draft, samples * (0.7 / max(np.abs(samples).max(), 1e-6)), SAMPLE_RATE, "OPUS", format="OGG"
            )
