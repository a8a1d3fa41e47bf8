"""Making the training set: one small folder that holds all that fitting needs, and nothing of a held-out split."""

import json
import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import soundfile
from safetensors.numpy import save

from ..audio import SAMPLE_RATE
from ..audio.recording import load_recording
from ..errors import LipwrightError
from ..face.channels import SHAPES
from ..files import replacing
from ..models.network import motion_to_weights
from ..progress import Progress
from .labels import phones_of, tracks_of
from .music import Band
from .phones import ALIGNER_RATE
from .sources import SUBJECTS, find_sources

TUNES, TUNE_SECONDS = 400, 5


def prepare(data: Path, work: Path, corpus: Path, soundfont: Path, progress: Progress) -> None:
    if not soundfont.is_file():
        raise LipwrightError(f"Training needs a General MIDI SoundFont, and {soundfont} does not exist.")
    sources = [source for source in find_sources(data) if source.split == "train"]
    tracks = tracks_of(
        [source for source in sources if source.corpus == "grid"], work, Fraction(ALIGNER_RATE), progress
    )
    to_motion = np.linalg.pinv(motion_to_weights())
    motion = {source.name: (take[SHAPES] @ to_motion).astype(np.float16) for source, take in tracks.items()}
    clips = []
    for index, source in enumerate(sources):
        progress("Aligning", index / len(sources))
        phones = phones_of(source, work)
        if source.corpus == "grid" and not phones:
            continue
        sound = corpus / f"{source.name}.opus"
        if not sound.exists():
            with replacing(sound) as draft:
                if source.path.suffix == ".opus":
                    shutil.copyfile(source.path, draft)
                else:
                    write_opus(draft, load_recording(source.path).samples)
        group = source.speaker if source.speaker in SUBJECTS else source.corpus if phones else "unaligned"
        clips.append({"name": source.name, "group": group, "phones": phones})
    band = Band(soundfont)
    for index in range(TUNES):
        progress("Making music", index / TUNES)
        with replacing(corpus / f"music-{index}.opus") as draft:
            write_opus(draft, band.improvise(TUNE_SECONDS, np.random.default_rng(index)))
        clips.append({"name": f"music-{index}", "group": "music", "phones": []})
    (corpus / "motion.safetensors").write_bytes(save(motion))
    with replacing(corpus / "clips.json") as draft:
        draft.write_text(json.dumps(clips))


def write_opus(path: Path, samples: np.ndarray) -> None:
    soundfile.write(path, samples * (0.7 / max(np.abs(samples).max(), 1e-6)), SAMPLE_RATE, "OPUS", format="OGG")
