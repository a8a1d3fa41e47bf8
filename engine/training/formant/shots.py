"""The formant model's targets: the teacher's motion for the training set, in shots with one emotion or none."""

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
from ...models.speech import RATE
from ...progress import Progress

SHOT, CONTEXT = 36 * FRAME_RATE, FRAME_RATE
CALM = 0.42
"""The share of shots with no emotion."""


def make_targets(sound: np.ndarray, teacher: Inference, progress: Progress) -> Tensor:
    """Turn (T, HOP) samples into (T, SHAPES) targets. Each shot's emotion is not kept: the network must infer it."""
    faces, random = np.zeros((len(sound), len(SHAPES)), np.float16), np.random.default_rng(0)
    for start in range(0, len(faces), SHOT):
        progress("Generating the targets", start / len(faces))
        mix = {} if random.random() < CALM else {str(random.choice(EMOTIONS)): min(random.uniform(0.5, 1.3), 1)}
        before = min(start, CONTEXT)
        shot = teacher_motion(sound[start - before : start + SHOT + CONTEXT], teacher, Direction().with_emotions(mix))
        faces[start : start + SHOT] = shot[before : before + SHOT]
    return torch.from_numpy(faces)


def teacher_motion(sound: np.ndarray, teacher: Inference, direction: Direction) -> np.ndarray:
    """Make the teacher's likeliest take, with no idle motion."""
    recording = Recording(Path(), None, sound.astype(np.float32).ravel(), len(sound) / RATE)
    take = teacher.sample(teacher.listen(recording), Draw(steps=1))
    prosody = Prosody.of(take)
    generated = VariantCurves.of(take, {"speaking": prosody.speaking, "voice": prosody.voice})
    faces = Performance(generated, direction).baked()[SHAPES]
    faces[:, columns(LOOKS)] = 0
    return faces
