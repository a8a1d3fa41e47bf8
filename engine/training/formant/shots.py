"""The formant model's targets: the whole tape acted out in shots, each in one emotion or in none."""

import numpy as np
import torch
from torch import Tensor

from ...chance import Chance
from ...direction import EMOTIONS, Direction
from ...face.channels import SHAPES, columns
from ...layers.eyes import LOOKS
from ...layers.generated import Generated
from ...layers.performance import Performance
from ...layers.prosody import Prosody
from ...models.diffusion.actor import diffuse
from ...models.diffusion.network import Network
from ...models.draw import Draw
from ...models.frames import FRAME_RATE, HOP, near_speech
from ...models.phones import PHONES
from ...models.speech import RATE, Speech
from ...progress import Progress, silently
from ..corpus.tape import TICK, UNKNOWN, Labels, Tape
from ..lessons.acting import PROJECTION

SHOT, CONTEXT = 36 * FRAME_RATE, FRAME_RATE
CALM = 0.42
"""The share of shots with no emotion."""


@torch.no_grad()
def act_out(tape: Tape, teacher: Network, progress: Progress) -> Tensor:
    """Frames by `SHAPES`. Which emotion a shot has is not kept: the network must find that out."""
    labels, random = tape.labels[:: HOP // TICK,], np.random.default_rng(0)
    faces = torch.zeros(len(labels.phone), len(SHAPES), dtype=torch.float16)
    for start in range(0, len(faces), SHOT):
        progress("Acting out the training set", start / len(faces))
        felt = {} if random.random() < CALM else {str(random.choice(EMOTIONS)): min(random.uniform(0.5, 1.3), 1)}
        before = min(start, CONTEXT)
        shot = acted(labels[None, start - before : start + SHOT + CONTEXT], teacher, Direction().with_emotions(felt))
        faces[start : start + SHOT] = torch.from_numpy(shot[before : before + SHOT])
    return faces


def acted(labels: Labels, teacher: Network, direction: Direction) -> np.ndarray:
    """The track where there is film, and elsewhere the teacher's likeliest take. It has no idle motion."""
    heard = labels.heard.float()
    take = Speech(heard.cpu(), heard.shape[1] / RATE, margin=0).resting_take()
    (made,) = diffuse(teacher, heard, teacher.subjects.weight[:1], Draw(steps=1), Chance.of(take, 0), silently, None)
    track = teacher.feasible(PROJECTION * labels.motion) * near_speech(heard[..., : len(PHONES)])[..., None]
    filmed = (labels.subject != UNKNOWN).T.cpu().numpy()
    take.values[:, : len(SHAPES)] = np.where(filmed, track[0].cpu().numpy() @ teacher.to_weights, made)
    prosody = Prosody.of(take)
    generated = Generated.of(take, {"speaking": prosody.speaking, "voice": prosody.voice})
    faces = Performance(generated, direction).baked()[SHAPES]
    faces[:, columns(LOOKS)] = 0
    return faces
