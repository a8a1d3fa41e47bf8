"""Training batches: filmed mouths to reconstruct, each from other frames of the same person."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ....capture.crop import Crop
from ....video.dub.canvas import CANVAS, FIELD, fields, outline, stretches, warped
from ....video.dub.network import WINDOW, DubBatch
from ....video.dub.references import BANK, SURROUNDINGS, Mouths, covering, nearest, traits
from ...augmentation.random import log_uniform
from ..augment import recoloured

NEAR = 8
"""Frames. References must be further away than this, or they would give away the target."""
STRETCH = 75
"""The frames from which one bank of references is chosen: as few as short footage has."""
CELLS = (np.indices(FIELD).T + 0.5) * CANVAS / FIELD


class Person:
    """One face's frames, in the order of their filming."""

    def __init__(self, mouths: Mouths) -> None:
        self.mouths = mouths
        self.traits = traits(mouths.measures, mouths.turns)
        # Most frames are silent, so open mouths are sampled more often.
        interest = 1 + mouths.measures[:, 0].clip(0, 6)
        self.cumulative = np.cumsum(interest, dtype=float) / interest.sum(dtype=float)

    @cached_property
    def banks(self) -> list[np.ndarray]:
        stretches = np.array_split(np.arange(len(self.mouths)), max(len(self.mouths) // STRETCH, 1))
        return [frames[covering(self.traits[frames], BANK)] for frames in stretches]

    def around(self, frame: int, count: int) -> np.ndarray:
        return np.clip(frame + np.arange(count) - count // 2, 0, len(self.mouths) - 1)

    def driving(self, frame: int) -> np.ndarray:
        return self.mouths.measures[self.around(frame, WINDOW)]

    def bank(self, frame: int, random: np.random.Generator) -> np.ndarray:
        """Choose references for a frame.

        Some banks have only narrow mouths, as footage of a mumbling or silent person does.
        """
        bank = self.banks[random.integers(len(self.banks))]
        if (far := np.abs(bank - frame) > NEAR).any():
            bank = bank[far]
        gaps = self.mouths.measures[bank, 0]
        widest = random.choice([0.5, random.uniform(1, 6), np.inf], p=[0.2, 0.15, 0.65])
        return bank[gaps <= max(widest, gaps.min())]


def batch(people: Sequence[Person], clips: int, frames: int, size: tuple[int, int], variety: float) -> DubBatch:
    """Draw `clips` runs of `frames` frames, one after another. The sources are unmasked, so they are the targets too.

    `variety`, from 0 to 1, is the strength of the augmentation.
    """
    rows = []
    for shot in _shots(people, clips, frames, variety):
        person, mouths = shot.person, shot.person.mouths
        bank = person.bank(shot.frames[0], shot.random)
        for frame in shot.frames:
            chosen, shares = nearest(person.traits[bank], person.traits[frame])
            target, references = shot.crop.place(mouths.points[frame]), mouths[bank[chosen]]
            pictures = shot.picture(frame, size), *warped(references.pixels, fields(target, references.points), size)
            driving = person.driving(frame)
            rows.append((pictures, outline(target, size), shares, stretches(target, references.points), driving))
    pixels, outlines, *rest = (torch.as_tensor(np.array(column)) for column in zip(*rows, strict=True))
    shown = _coloured(pixels, clips, variety)
    relit = shown[:, 1:] * _other_light(clips, size, variety).repeat_interleave(frames, 0)
    return DubBatch(shown[:, 0], outlines.movedim(-1, 1).contiguous(), relit, *(each.float() for each in rest))


def real_clips(people: Sequence[Person], clips: int, size: tuple[int, int]) -> tuple[Tensor, Tensor]:
    """Draw runs of `WINDOW` frames, and the driving features of each run."""
    shots = list(_shots(people, clips, WINDOW, variety=1))
    pixels = np.array([shot.picture(frame, size) for shot in shots for frame in shot.frames])
    driving = np.array([shot.person.mouths.measures[shot.frames] for shot in shots])
    return _coloured(torch.as_tensor(pixels), clips, variety=1), torch.as_tensor(driving)


class _Shot(NamedTuple):
    person: Person
    frames: np.ndarray
    crop: Crop
    """From the millimetres of a kept mouth to the canvas's: stretched, sheared, turned and perhaps mirrored."""
    random: np.random.Generator

    def picture(self, frame: int, size: tuple[int, int]) -> np.ndarray:
        """Resample a frame as the references are resampled, so that it is equally sharp."""
        field = (self.crop.restore(CELLS) / SURROUNDINGS).astype(np.float32)
        return warped(self.person.mouths.pixels[frame : frame + 1], field[None], size)[0]


def _shots(people: Sequence[Person], clips: int, frames: int, variety: float) -> Iterator[_Shot]:
    random = np.random.default_rng(int(torch.randint(2**62, ())))
    for _ in range(clips):
        person = people[int(random.integers(len(people)))]
        linear = np.eye(2) + variety * random.uniform(-1, 1, (2, 2)) * [[0.18, 0.1], [0.1, 0.22]]
        if variety > 0.5 and random.random() < 0.5:
            linear[0] *= -1
        shift = (CANVAS - linear @ SURROUNDINGS) / 2 + variety * random.uniform(-4, 4, 2)
        middle = int(np.searchsorted(person.cumulative, random.random()))
        yield _Shot(person, person.around(middle, frames), Crop(np.c_[linear, shift], CANVAS), random)


def _coloured(pixels: Tensor, clips: int, variety: float) -> Tensor:
    pictures = pixels.movedim(-1, -3).contiguous() / 255
    return (
        recoloured(pictures.view(clips, -1, *pictures.shape[-3:])).view(pictures.shape) if variety > 0.5 else pictures
    )


def _other_light(clips: int, size: tuple[int, int], variety: float) -> Tensor:
    """Draw lighting changes for the references, which may come from a differently lit moment."""
    slopes = 0.1 * variety * torch.randn(2, clips, 1, 1, 1, 1) * torch.rand(clips, 1, 1, 1, 1)
    shading = 1 + slopes[0] * torch.linspace(-1, 1, size[0]) + slopes[1] * torch.linspace(-1, 1, size[1])[:, None]
    return shading * log_uniform(0.9, 1.1, clips, 1, 3, 1, 1)
