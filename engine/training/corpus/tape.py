"""The training set as one long tape, with labels for every 10 ms tick, and random excerpts from it."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import soundfile
import torch
from safetensors.numpy import load_file
from torch import Tensor

from ...audio import SAMPLE_RATE
from ...models.diffusion.network import MOTION
from ...models.frames import HOP
from ...models.phones import PHONES
from ..augmentation.dice import chance, log_uniform
from .phones import ALIGNER_RATE, LONG_VOWEL, OPEN
from .sources import SUBJECTS

TICK = SAMPLE_RATE // ALIGNER_RATE
UNKNOWN = -1
FAST, FASTEST = 1.25, 1.6
"""How much faster an excerpt may be played: as another person, and as a cartoon."""


@dataclass(frozen=True)
class Labels:
    """Each is by time, or by batch and time."""

    phone: Tensor
    utterance: Tensor
    """A number that changes from one spoken phone to the next."""
    wide_open: Tensor
    """Whether this is the middle of a long open vowel."""
    subject: Tensor
    """Who was filmed, or `UNKNOWN`."""
    motion: Tensor
    heard: Tensor
    """What a trained listener makes of the sound. It has no width until there is one."""

    def __getitem__(self, index: Tensor | tuple) -> Self:
        return type(self)(**{name: label[index] for name, label in vars(self).items()})

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(torch.cat, zip(vars(self).values(), vars(other).values(), strict=True)))

    def where(self, kept: Tensor, other: Self) -> Self:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*(own.where(kept if own.ndim == 2 else kept[..., None], theirs) for own, theirs in pairs))

    def by_frame(self) -> Self:
        return self[:, :: HOP // TICK]

    def unfilmed(self) -> Self:
        return replace(self, subject=torch.full_like(self.subject, UNKNOWN))

    def silenced(self, audible: Tensor) -> Self:
        silence = torch.arange(self.heard.shape[2]) == PHONES.index("SIL")
        return replace(
            self,
            phone=self.phone.where(audible, PHONES.index("SIL")),
            wide_open=self.wide_open & audible,
            subject=self.subject.where(audible, UNKNOWN),
            heard=self.heard.where(audible[..., None], silence),
        )


@dataclass(frozen=True)
class Tape:
    sound: Tensor
    labels: Labels
    groups: dict[str, tuple[int, int]]
    """The first tick and the length of each subject's or corpus's stretch."""

    @classmethod
    def load(cls, corpus: Path) -> Self:
        clips = sorted(json.loads((corpus / "clips.json").read_text()), key=lambda clip: clip["group"])
        filmed = load_file(corpus / "motion.safetensors")
        with ThreadPoolExecutor() as pool:
            sounds = list(pool.map(read_ticks, (corpus / f"{clip['name']}.opus" for clip in clips)))
        ticks = sum(map(len, sounds))
        phone, subject = np.full(ticks, UNKNOWN), np.full(ticks, UNKNOWN)
        begins, wide_open = np.zeros(ticks, bool), np.zeros(ticks, bool)
        motion = np.zeros((ticks, len(MOTION)), np.float32)
        groups: dict[str, tuple[int, int]] = {}
        start = 0
        for clip, sound in zip(clips, sounds, strict=True):
            span = slice(start, start + len(sound))
            first, length = groups.get(clip["group"], (start, 0))
            groups[clip["group"]] = first, length + len(sound)
            for name, begin, end in clip["phones"]:
                begin, end = round(begin * ALIGNER_RATE), round(end * ALIGNER_RATE)
                phone[span][begin:end] = PHONES.index(name)
                phone[span][end:] = PHONES.index("SIL")
                begins[span][begin : begin + 1] = True
                if name in OPEN and end - begin >= round(LONG_VOWEL * ALIGNER_RATE):
                    third = (end - begin) // 3
                    wide_open[span][begin + third : end - third + 1] = True
            if clip["group"] in SUBJECTS:
                track = filmed[clip["name"]]
                subject[span] = SUBJECTS.index(clip["group"])
                motion[span] = track[np.minimum(np.arange(len(sound)), len(track) - 1)]
            start = span.stop
        heard = np.empty((ticks, 0), np.float32)
        labels = Labels(*map(torch.from_numpy, (phone, np.cumsum(begins), wide_open, subject, motion, heard)))
        return cls(torch.from_numpy(np.concatenate(sounds)).flatten(), labels, groups)

    def to(self, device: torch.device) -> Self:
        labels = Labels(**{name: label.to(device) for name, label in vars(self.labels).items()})
        return replace(self, sound=self.sound.to(device), labels=labels)

    def excerpts(self, shares: dict[str, float], count: int, ticks: int) -> "Excerpts":
        """Most are played faster or slower, which also makes the voice a smaller or a larger person's."""
        groups = torch.multinomial(torch.tensor(list(shares.values())), count, replacement=True)
        first, length = torch.tensor([self.groups[name] for name in shares])[groups].T[..., None]
        speed = log_uniform(1 / FAST, FAST, count, 1).where(chance(0.65, count, 1), 1)
        speed = log_uniform(FAST, FASTEST, count, 1).where(chance(0.07, count, 1), speed)
        return Excerpts(self, first, length, (torch.rand(count, 1) * length).long(), speed, ticks)


class Excerpts(NamedTuple):
    """Each starts some ticks into its group's stretch of the tape, and wraps around at the end of that."""

    tape: Tape
    first: Tensor
    length: Tensor
    start: Tensor
    speed: Tensor
    ticks: int

    def labels(self) -> Labels:
        along = self.start + (self.speed * torch.arange(self.ticks)).round().long()
        return self.tape.labels[self.first + along % self.length]

    def sound(self) -> Tensor:
        along = self.speed * torch.arange(self.ticks * TICK)
        ticks = self.first + (self.start + torch.arange(int(self.ticks * FASTEST) + 2)) % self.length
        played, before = self.tape.sound.view(-1, TICK)[ticks].flatten(1).float(), along.long()
        return torch.lerp(played.gather(1, before), played[:, 1:].gather(1, before), along.frac())


def read_ticks(path: Path) -> np.ndarray:
    """Ticks by samples, at one level for every clip."""
    samples, _ = soundfile.read(path, dtype="float32")
    samples = samples[: len(samples) // TICK * TICK] / (samples.std() + 1e-6)
    return samples.astype(np.float16).reshape(-1, TICK)
