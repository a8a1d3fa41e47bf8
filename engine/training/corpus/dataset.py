"""The labelled training set, memory-mapped, and random excerpts from it. Labels are for every tick of 10 ms."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from ...audio import SAMPLE_RATE
from ...models.diffusion.motion import MOTION
from ...models.frames import HOP
from ...models.phones import PHONES
from ..augmentation.random import bernoulli, log_uniform
from .phones import ALIGNER_RATE
from .store import Entry, Store

TICK = SAMPLE_RATE // ALIGNER_RATE
TICKS = HOP // TICK
"""The ticks in a frame."""
UNKNOWN = -1
FAST, FASTEST = 1.25, 1.6
"""The largest speed factors for an excerpt: to imitate another speaker, and a cartoon voice."""
RECORD = np.dtype(
    [
        ("phone", "i1"),
        ("onset", "?"),
        ("probabilities", "f2", len(PHONES)),
        ("motion", "f2", len(MOTION)),
        ("effort", "f2"),
        ("subject", "i1"),
        ("tracked", "f2", len(MOTION)),
    ]
)
"""A tick's labels on disk."""


def ticks_of(entry: Entry) -> slice:
    return slice(TICKS * entry.first, TICKS * (entry.first + entry.frames))


def at_ticks(frames: np.ndarray) -> np.ndarray:
    """Interpolate (T, ...) values of frames to the ticks."""
    doubled = frames.repeat(TICKS, 0)
    return (doubled + np.concatenate([doubled[1:], doubled[-1:]])) / 2


@dataclass(frozen=True)
class Labels:
    """Training targets, each (B, T) or (B, T, C)."""

    phone: Tensor
    """Its index in `PHONES` by forced alignment, or `UNKNOWN`."""
    segment: Tensor
    """A number that changes from one aligned phone to the next."""
    probabilities: Tensor
    """The teacher's probability of each phone."""
    motion: Tensor
    """The motion in calm speech at the default style's size: tracked where there is footage, or else the teacher's."""
    effort: Tensor

    def __getitem__(self, index: Tensor | tuple) -> Self:
        return type(self)(**{name: label[index] for name, label in vars(self).items()})

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(torch.cat, zip(vars(self).values(), vars(other).values(), strict=True)))

    def where(self, kept: Tensor, other: Self) -> Self:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*(own.where(kept if own.ndim == 2 else kept[..., None], theirs) for own, theirs in pairs))

    def by_frame(self) -> Self:
        return self[:, ::TICKS]

    def silenced(self, audible: Tensor) -> Self:
        silence = torch.arange(len(PHONES)) == PHONES.index("SIL")
        return replace(
            self,
            phone=self.phone.where(audible, PHONES.index("SIL")),
            probabilities=self.probabilities.where(audible[..., None], silence),
            motion=self.motion * audible[..., None],
            effort=self.effort * audible,
        )

    def targets(self) -> Tensor:
        """Mix the aligned phones with the teacher's probabilities, which say what else the sound resembles."""
        aligned = self.phone[..., None] == torch.arange(len(PHONES))
        return torch.lerp(self.probabilities, aligned.float(), 0.6 * (self.phone != UNKNOWN)[..., None])


@dataclass(frozen=True, eq=False)
class Dataset:
    store: Store
    records: np.ndarray
    """A `RECORD` for each tick of the store."""

    @cached_property
    def groups(self) -> dict[str, tuple[int, int]]:
        """The first tick and the length of each subject or corpus."""
        groups: dict[str, tuple[int, int]] = {}
        for entry in self.store.entries:
            first, length = groups.get(entry.group, (TICKS * entry.first, 0))
            groups[entry.group] = first, length + TICKS * entry.frames
        return groups

    def excerpts(self, shares: Mapping[str, float], count: int, ticks: int) -> "Excerpts":
        """Draw excerpts from the groups by their shares. Most are sped up or slowed down, to imitate other speakers."""
        with torch.device("cpu"):
            groups = torch.multinomial(torch.tensor(list(shares.values())), count, replacement=True)
            first, length = torch.tensor([self.groups[name] for name in shares])[groups].T[..., None]
            speed = log_uniform(1 / FAST, FAST, count, 1).where(bernoulli(0.55, count, 1), 1)
            speed = log_uniform(FAST, FASTEST, count, 1).where(bernoulli(0.05, count, 1), speed)
            start = (torch.rand(count, 1, dtype=torch.float64) * length).long()
        return Excerpts(self, first.numpy(), length.numpy(), start.numpy(), speed.numpy(), ticks)

    def phone_poses(self) -> Tensor:
        """Return the (PHONES, MOTION) mean motion of each phone."""
        sample = self.records[:: len(self.records) // 200_000 + 1]
        weights = sample["probabilities"].astype(np.float32).T ** 2
        return on_device(weights @ sample["motion"] / (weights.sum(1, keepdims=True) + 1e-6))

    def labels(self, ticks: np.ndarray) -> Labels:
        """Read the labels of (B, T) ticks, each row in rising order."""
        records = self.records[ticks]
        before = np.concatenate([ticks[:, :1], ticks[:, :-1]], 1)
        # An excerpt that is played fast skips ticks, and one that is played slowly repeats them.
        onset = (records["onset"] | self.records["onset"][np.minimum(before + 1, ticks)]) & (ticks != before)
        values = (on_device(records[name]).float() for name in ("probabilities", "motion", "effort"))
        return Labels(on_device(records["phone"]).long(), on_device(onset.cumsum(1)), *values)


class Excerpts(NamedTuple):
    """Excerpts that each start some ticks into their group, and wrap around at its end. Arrays are (B, 1)."""

    dataset: Dataset
    first: np.ndarray
    length: np.ndarray
    start: np.ndarray
    speed: np.ndarray
    ticks: int

    def place(self, along: np.ndarray) -> np.ndarray:
        """Return the ticks of the store that lie some ticks after each excerpt's start."""
        return self.first + (self.start + along) % self.length

    def labels(self) -> Labels:
        return self.dataset.labels(self.place((self.speed * np.arange(self.ticks)).round().astype(int)))

    def sound(self) -> Tensor:
        """Return (B, ticks * TICK) samples."""
        ticks = self.place(np.arange(int(self.ticks * self.speed.max()) + 2))
        played = on_device(self.dataset.store.sound.reshape(-1, TICK)[ticks]).flatten(1).float()
        along = on_device(self.speed) * torch.arange(self.ticks * TICK)
        return torch.lerp(played.gather(1, along.long()), played[:, 1:].gather(1, along.long()), along.frac())


def on_device(array: np.ndarray) -> Tensor:
    """Copy to the default device, without waiting for a GPU."""
    tensor, device = torch.from_numpy(np.ascontiguousarray(array)), torch.get_default_device()
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)
