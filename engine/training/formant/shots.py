"""The formant model's targets: the teacher's phones and motion, in shots with one emotion or none."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ...audio.recording import Recording
from ...direction import EMOTIONS, Direction
from ...face.channels import SHAPES, columns
from ...layers.eyes import LOOKS
from ...layers.performance import Performance
from ...layers.prosody import Prosody
from ...layers.variant_curves import VariantCurves
from ...models.draw import Draw
from ...models.frames import FRAME_RATE
from ...models.inference import Inference
from ...models.speech import RATE, Speech
from ...progress import Progress
from ..corpus.dataset import ANNOTATIONS, TICKS, Dataset, at_ticks
from ..corpus.store import Store

SHOT, CONTEXT = 36 * FRAME_RATE, FRAME_RATE
CALM = 0.42
"""The share of shots with no emotion."""


def make_targets(store: Store, teacher: Inference, progress: Progress) -> tuple[Dataset, Tensor]:
    """Label the store with the teacher's phones, and return its (T, SHAPES) faces too.

    Each shot's emotion is not kept: the network must infer it.
    """
    records, random = np.load(store.folder / ANNOTATIONS, "c"), np.random.default_rng(0)
    faces = np.zeros((len(store.sound), len(SHAPES)), np.float16)
    for start in range(0, len(faces), SHOT):
        progress("Generating the targets", start / len(faces))
        mix = {} if random.random() < CALM else {str(random.choice(EMOTIONS)): min(random.uniform(0.5, 1.3), 1)}
        before = min(start, CONTEXT)
        sound, kept = store.sound[start - before : start + SHOT + CONTEXT], slice(before, before + SHOT)
        speech = teacher.listen(Recording(Path(), None, sound.astype(np.float32).ravel(), len(sound) / RATE))
        faces[start : start + SHOT] = teacher_motion(speech, teacher, Direction().with_emotions(mix))[kept]
        records["probabilities"][TICKS * start : TICKS * (start + SHOT)] = at_ticks(speech.phones[kept])
    return Dataset(store, records), torch.from_numpy(faces)


def teacher_motion(speech: Speech, teacher: Inference, direction: Direction) -> np.ndarray:
    """Make the teacher's likeliest take, with no idle motion."""
    take = teacher.sample(speech, Draw(steps=1))
    prosody = Prosody.of(take)
    generated = VariantCurves.of(take, {"speaking": prosody.speaking, "voice": prosody.voice})
    faces = Performance(generated, direction).baked()[SHAPES]
    faces[:, columns(LOOKS)] = 0
    return faces
